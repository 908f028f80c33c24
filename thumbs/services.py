"""Changing likes. Views, the admin, commands and other apps all go through these functions."""

from collections.abc import Sequence
from typing import Any

from thumbs.access.gate import Gate
from thumbs.cache.writing import write
from thumbs.errors import ItemNotFound, NotFound, UserNotFound
from thumbs.ops.metrics import CHANGED, NOT_FOUND, REPEATED
from thumbs.redis import state
from thumbs.registry import get_type
from thumbs.sync import deletions
from thumbs.values.items import Item
from thumbs.values.states import Outcome

Operation = tuple[str, str, object, bool]  # `str(user.pk)`, type, item id, liked.

_REFUSALS = {state.NO_ITEM: ItemNotFound, state.NO_USER: UserNotFound}


def like(user: Any, item_type: str, item_id: object, *, gate: Gate | None = None) -> Outcome:
    """Make the user like the item. A repeat changes nothing."""
    return _set(user, item_type, item_id, True, gate or Gate())


def unlike(user: Any, item_type: str, item_id: object, *, gate: Gate | None = None) -> Outcome:
    """Take the user's like back. It takes effect even if the item is now hidden from them."""
    return _set(user, item_type, item_id, False, gate or Gate())


def _set(user: Any, type_name: str, item_id: object, liked: bool, gate: Gate) -> Outcome:
    item_type = get_type(type_name)
    canonical = item_type.canonical(item_id)
    if (user_id := user.pk) is None:
        raise UserNotFound
    hidden = False
    if item_type.visible:
        gate.pass_alone()
        hidden = bool(item_type.hidden_from(user, [canonical]))
        if hidden and liked:
            raise ItemNotFound

    outcome, count = write([(Item.of(type_name, canonical), str(user_id), liked)], gate)
    if hidden or outcome in _REFUSALS:
        NOT_FOUND.inc()
        raise _REFUSALS.get(outcome, ItemNotFound)
    (CHANGED if outcome else REPEATED).inc()
    return Outcome(type_name, canonical, liked, count, True, outcome == state.CHANGED)


def set_many(
    operations: Sequence[Operation], *, gate: Gate | None = None
) -> list[Outcome | NotFound]:
    """Apply operations in order for a trusted caller, without asking any `visible` hook.

    One that fails gives its error in its place, and the rest go on.
    """
    results: list[Outcome | NotFound] = []
    writes, outcomes = [], []
    for user, type_name, item_id, liked in operations:
        try:
            canonical = get_type(type_name).canonical(item_id)
        except NotFound as error:
            results.append(error)
        else:
            result = Outcome(type_name, canonical, liked, 0, True, False)
            outcomes.append((len(results), result))
            results.append(result)
            writes.append((Item.of(type_name, canonical), user, liked))

    replies = write(writes, gate or Gate())
    codes = replies[::2]
    for (place, result), code, count in zip(outcomes, codes, replies[1::2], strict=True):
        if code in _REFUSALS:
            results[place] = _REFUSALS[code]()
        else:
            result.count, result.changed = count, code == state.CHANGED
    changed, repeated = codes.count(state.CHANGED), codes.count(state.REPEATED)
    CHANGED.inc(changed)
    REPEATED.inc(repeated)
    NOT_FOUND.inc(len(results) - changed - repeated)
    return results


def delete_item(item_type: str, item_id: object) -> None:
    """Remove all likes of an external item. Deleting a registered model's row does this itself."""
    deletions.item_deleted(Item.of(item_type, get_type(item_type).canonical(item_id)))
