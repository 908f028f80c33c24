"""Calling the ASGI front from a test, on an event loop that runs beside it."""

import asyncio
from concurrent.futures import Future
from threading import Thread

import httpx

from thumbsite.front.app import Front
from thumbsite.handlers import Handler


class RunningFront(httpx.BaseTransport):
    def __init__(self, site=None):
        self.application = Front(site or Handler())
        self._transport = httpx.ASGITransport(self.application)
        self._loop = asyncio.new_event_loop()
        Thread(target=self._loop.run_forever, daemon=True).start()

    def start(self, coroutine) -> Future:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def handle_request(self, request):
        return self.together([request])[0]

    def together(self, requests):
        """Send requests so that they all arrive in one turn of the loop, in order."""

        async def send_all():
            return await asyncio.gather(*map(self.send, requests))

        return self.start(send_all()).result(60)

    async def send(self, request):
        response = await self._transport.handle_async_request(request)
        body = await response.aread()
        return httpx.Response(response.status_code, headers=response.headers, content=body)
