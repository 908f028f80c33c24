"""A batch of events as JSON: what the outbox holds, and the body of a webhook."""

from collections.abc import Sequence
from datetime import datetime

import orjson

from thumbs.signals import Event


def dump(events: Sequence[Event]) -> str:
    return orjson.dumps({"events": list(map(_fields, events))}, option=orjson.OPT_UTC_Z).decode()


def dump_one(event: Event) -> bytes:
    return orjson.dumps(_fields(event), option=orjson.OPT_UTC_Z)


def load(payload: str) -> list[Event]:
    return [
        Event(**fields | {"time": datetime.fromisoformat(fields["time"])})
        for fields in orjson.loads(payload)["events"]
    ]


def _fields(event: Event) -> dict[str, object]:
    fields = dict(vars(event))
    if not (event.reaction or event.previous):
        del fields["reaction"], fields["previous"]
    if not event.owner:
        del fields["owner"]
    return fields
