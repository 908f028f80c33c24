"""Ending a whole network call on time. A socket's own timeout starts again with every byte."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from asgiref.sync import async_to_sync

T = TypeVar("T")


class _Resolver(ThreadPoolExecutor):
    """A DNS lookup cannot be cancelled, so the end of the call does not wait for one."""

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait=False, cancel_futures=True)


def within(seconds: float, call: Callable[[], Awaitable[T]]) -> T:
    """Run the call, or raise TimeoutError. Its `sync_to_async` parts run in this thread."""

    async def run() -> T:
        asyncio.get_running_loop().set_default_executor(_Resolver())
        async with asyncio.timeout(seconds):
            return await call()

    return async_to_sync(run, force_new_loop=True)()
