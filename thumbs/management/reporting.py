"""What the commands tell an operator while they run, and when they cannot."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.management.base import CommandError
from django.db import ProgrammingError
from tqdm import tqdm

from thumbs.db.dialect import sql
from thumbs.db.outages import OUTAGES, describe
from thumbs.errors import ThumbsError


@contextmanager
def plain_errors() -> Iterator[None]:
    """Exit with one line, and no traceback, for what is no fault of the program."""
    try:
        yield
    except OUTAGES as error:
        raise CommandError(describe(error)) from error
    except ThumbsError as error:
        raise CommandError(str(error)) from error
    except ProgrammingError as error:
        if sql.fault(error) != "not_migrated":
            raise
        raise CommandError(
            f"{sql.name} has no tables for thumbs yet, or old ones. Run `migrate`."
        ) from error


@contextmanager
def progress(unit: str, verbosity: int) -> Iterator[Callable[[int], object]]:
    """Give a function that adds to a counter, which shows only on a terminal."""
    with tqdm(unit=f" {unit}", leave=False, disable=None if verbosity else True) as bar:
        yield bar.update
