"""Settings that MySQL remembers, so that a process which lacks them still syncs like the rest."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from thumbs.db.dialect import sql
from thumbs.models import SharedSetting

_read: ContextVar[dict[str, str] | None] = ContextVar("shared_settings", default=None)


@contextmanager
def read_once() -> Iterator[None]:
    """Spare a short transaction all but one query for them."""
    token = _read.set({})
    try:
        yield
    finally:
        _read.reset(token)


def get(name: str) -> str | None:
    return merge({}).get(name)


def merge(own: Mapping[str, str]) -> dict[str, str]:
    """Give every shared setting, after adding those of this process that are new."""
    if (shared := _read.get()) is None:
        shared = {}
    if not shared:
        shared.update(_select())
    if new := sorted(own.keys() - shared.keys()):
        rows = [SharedSetting(name=name, value=own[name]) for name in new]
        SharedSetting.objects.bulk_create(rows, ignore_conflicts=True)
        shared.update(_select())  # Another process may have been first.
    return {**own, **shared}


def overrule(name: str, value: str) -> None:
    if merge({name: value})[name] != value:
        SharedSetting.objects.filter(name=name).update(value=value)


def withdraw(names: Iterable[str]) -> None:
    SharedSetting.objects.filter(name__in=names).delete()


def _select() -> list[tuple[str, str]]:
    return sql.select(f"SELECT name, value FROM {sql.table(SharedSetting)}")
