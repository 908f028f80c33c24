"""Waiting for another process to get somewhere."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class GaveUp(Exception):
    """What was waited for did not happen. The message says what."""


def wait_for(
    condition: Callable[[], T | None],
    failure: str = "The condition never came true.",
    *,
    seconds: float = 60,
    pause: float = 0.05,
) -> T:
    """Give the first true result of `condition`. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise GaveUp(f"{failure} Waited {seconds} s.")
        time.sleep(pause)
    return result
