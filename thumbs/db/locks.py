"""Locks that work alike on every database."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from django.db import OperationalError, connection, transaction

from thumbs.db.dialect import sql
from thumbs.models import SyncCursor

CONFLICT_TRIES = 3

Result = TypeVar("Result")


def sole(job: str) -> AbstractContextManager[bool]:
    """Try for a job's lock without waiting. It needs no transaction, and goes with its holder.

    Only effort rests on this, never correctness.
    """
    return sql.try_lock(job)


@contextmanager
def writing(*, savepoint: bool = True) -> Iterator[None]:
    """Be `atomic`, for a block that locks what it reads with `select_for_update`.

    SQLite ignores that, and fails a transaction that has read if it must then wait to write.
    So there the block begins by waiting for the write lock of the whole database.
    """
    with transaction.atomic(savepoint=savepoint):
        sql.lock_for_writing(SyncCursor)
        yield


def retrying_conflicts(work: Callable[[], Result]) -> Result:
    """Run a transaction again after a deadlock, unless it is part of the caller's."""
    for _ in range(0 if connection.in_atomic_block else CONFLICT_TRIES - 1):
        try:
            return work()
        except OperationalError as error:
            if sql.fault(error) != "conflict":
                raise
    return work()
