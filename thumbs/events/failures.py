"""A destination's failure, in the words that the log and a dead letter give it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from thumbs.signals import Event


class Undelivered(Exception):
    """The destination did not take the events in `rest`, and may later."""

    def __init__(self, cause: str, rest: Sequence[Event]) -> None:
        super().__init__(cause)
        self.rest = rest


class Rejected(Exception):
    """The destination answered, and its answer is the text."""


@contextmanager
def undelivered_on(
    failures: tuple[type[Exception], ...], seconds: float, rest: Callable[[], Sequence[Event]]
) -> Iterator[None]:
    # A ValueError is about a URL or the secret.
    expected: tuple[type[Exception], ...] = (*failures, OSError, ValueError)
    try:
        yield
    except Rejected as error:
        raise Undelivered(str(error), rest()) from error
    except TimeoutError as error:
        raise Undelivered(f"No whole answer in {seconds} s", rest()) from error
    except expected as error:
        raise Undelivered(f"{type(error).__name__}: {error}", rest()) from error
