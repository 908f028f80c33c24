"""What tells this database from any other that might be pointed at the same Redis."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from thumbs.models import SliceLog, SyncCursor


class Identity(NamedTuple):
    name: str
    installed: str  # Every backup, replica and copy has this time, and no other database does.

    @classmethod
    def parse(cls, text: str) -> "Identity":
        name, _, installed = text.rpartition("@")
        return cls(name, installed)

    def __str__(self) -> str:
        return f"{self.name}@{self.installed}"


def identity() -> Identity:
    """Raises ProgrammingError until `migrate` has made the tables."""
    SyncCursor.objects.exists()
    time = installed_at()
    installed = f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}" if time else ""
    return Identity(str(connection.settings_dict["NAME"]), installed)


def installed_at() -> datetime | None:
    """Give the time of the app's first migration, unless the tables were made without any."""
    recorder = MigrationRecorder(connection)
    if not recorder.has_table():
        return None
    applied = recorder.migration_qs.filter(app="thumbs").order_by("applied")
    return applied.values_list("applied", flat=True).first()


def has_synced(slice_ids: Collection[str]) -> bool:
    """Tell whether any of these slices was stored here."""
    return any(m.objects.filter(slice_id__in=slice_ids).exists() for m in (SyncCursor, SliceLog))
