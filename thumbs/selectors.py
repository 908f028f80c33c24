"""Reading likes."""

from collections.abc import Iterable
from typing import Any

from thumbs.errors import ItemNotFound
from thumbs.gate import Gate
from thumbs.registry import get_type
from thumbs.states import State
from thumbs.through.reading import read


def states(
    user: Any, item_type: str, item_ids: Iterable[object], *, gate: Gate | None = None
) -> list[State]:
    """Give the items' states in the order asked, leaving out those absent or hidden from the user.

    The user may be anonymous.
    """
    kind, gate = get_type(item_type), gate or Gate()
    ids = [kind.canonical(each) for each in item_ids]
    if kind.visible:
        gate.pass_alone()
        hidden = kind.hidden_from(user, ids)
        ids = [each for each in ids if each not in hidden]
    items = [f"{item_type}:{each}" for each in ids]
    readings = read(dict.fromkeys(items), None if user.pk is None else str(user.pk), gate)
    return [
        State(item_type, item_id, *reading)
        for item_id, item in zip(ids, items, strict=True)
        if (reading := readings.get(item))
    ]


def state(user: Any, item_type: str, item_id: object, *, gate: Gate | None = None) -> State:
    for found in states(user, item_type, [item_id], gate=gate):
        return found
    raise ItemNotFound
