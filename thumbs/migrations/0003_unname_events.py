"""Take users' names out of stored events, which are now named as they are sent."""

from collections.abc import Iterator
from typing import Any

import orjson
from django.db import migrations

PAGE = 50  # Each row holds up to 500 events.


def unname(apps: Any, _schema_editor: Any) -> None:
    for batch in _each(apps.get_model("thumbs", "EventBatch").objects.all()):
        batch.payload = _without_names(batch.payload)
        batch.save(update_fields=["payload"])
    for letter in _each(apps.get_model("thumbs", "DeadLetter").objects.filter(kind="events")):
        letter.record = _without_names(letter.record)
        if letter.cause.startswith("signal:"):  # A receiver's error may quote the event.
            letter.cause = letter.cause.partition("(")[0]
        letter.save(update_fields=["record", "cause"])


def _each(rows: Any) -> Iterator[Any]:
    last = 0
    while page := list(rows.filter(pk__gt=last).order_by("pk")[:PAGE]):
        yield from page
        last = page[-1].pk


def _without_names(payload: str) -> str:
    events = orjson.loads(payload)["events"]
    events = [event | {"user": {"id": event["user"]["id"]}} for event in events]
    return orjson.dumps({"events": events}).decode()


class Migration(migrations.Migration):
    dependencies = [("thumbs", "0002_durable_jobs")]

    operations = [migrations.RunPython(unname, migrations.RunPython.noop, elidable=True)]
