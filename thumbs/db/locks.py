"""Running one of a kind of job at a time. Only effort rests on this, never correctness."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import connection

from thumbs.db.outages import MYSQL_OUTAGES

_NAME = "CONCAT('thumbs.', %s, '.', CRC32(DATABASE()))"  # MySQL's lock names are server-wide.


@contextmanager
def sole(job: str) -> Iterator[bool]:
    """Try for the job's lock without waiting. It needs no transaction, and goes with its holder."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT GET_LOCK({_NAME}, 0)", [job])
        (taken,) = cursor.fetchone()
    try:
        yield bool(taken)
    finally:
        if taken:
            with suppress(*MYSQL_OUTAGES), connection.cursor() as cursor:
                cursor.execute(f"DO RELEASE_LOCK({_NAME})", [job])
