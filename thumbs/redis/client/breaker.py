"""A circuit breaker, so that a server that hangs cannot tie up every web thread."""

from time import monotonic

SLOW = 0.5  # A failure faster than this ties nothing up, so it does not open the circuit.
PAUSE = 2.0


class Breaker:
    """After a slow failure, refuses calls and lets one through every PAUSE seconds to try."""

    def __init__(self) -> None:
        self._retry_at = 0.0

    def allows(self) -> bool:
        if not self._retry_at:
            return True
        now = monotonic()
        if now < self._retry_at:
            return False
        self._retry_at = now + PAUSE
        return True

    def succeeded(self) -> None:
        self._retry_at = 0.0

    def failed(self, *, started: float) -> None:
        now = monotonic()
        self._retry_at = now + PAUSE if now - started > SLOW else 0.0
