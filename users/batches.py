"""Many likes and unlikes in one call, for the host's users."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from thumbs import reactions, selectors, services
from thumbs.db import details
from thumbs.errors import ItemNotFound, NotFound, UnknownReaction, UserNotFound
from thumbs.registry import get_type
from thumbs.values.items import Item
from thumbs.values.states import Outcome
from users import external
from users.errors import InvalidUserId, UserDeactivated

MAX_OPERATIONS = 1000
INVALID_OPERATION = "invalid_operation"

Operation = tuple[str, str, str, bool | str]  # The host's user id, type, id, liked or a reaction.
Result = dict[str, Any]

_FIELDS = frozenset({"user", "type", "id", "liked", "reaction"})
_ID_TYPES = (str, int)  # Compared exactly, because a bool is an int.


def apply(raw_operations: Sequence[Any]) -> list[Result]:
    """Apply operations as JSON gave them, in order. A bad one gives `{"error": code}` in its place.

    This runs per like, so it uses no serializer.
    """
    operations, errors = _parse(raw_operations)
    named = {operation[0] for operation in operations.values()}
    users = external.find(named)
    if len(users) < len(named):
        of_strangers = {n: each for n, each in operations.items() if each[0] not in users}
        errors |= _refusals(of_strangers)
        users |= external.create({each[0] for n, each in of_strangers.items() if n not in errors})

    writes = []
    for place, (user, item_type, item_id, liked) in operations.items():
        if place in errors:
            continue
        if person := users.get(user):
            writes.append((person, item_type, item_id, liked))
        else:
            errors[place] = (UserDeactivated if user in users else UserNotFound).code

    external_ids = {person.id: user for user, person in users.items() if person}
    results = [
        vars(result) if isinstance(result, Outcome) else {"error": result.code}
        for result in services.set_many(writes, external_ids)
    ]
    for place in sorted(errors):
        results.insert(place, {"error": errors[place]})
    return results


def _parse(raw_operations: Sequence[Any]) -> tuple[dict[int, Operation], dict[int, str]]:
    """Give the well-formed operations and the errors of the rest, each by its place."""
    operations, errors = {}, {}
    for place, raw in enumerate(raw_operations):
        try:
            user, item_type, item_id = raw["user"], raw["type"], raw["id"]
            reaction = raw.get("reaction")
            liked = raw["liked"] if reaction is None else raw.get("liked", True)
        except (KeyError, TypeError):
            errors[place] = INVALID_OPERATION
            continue
        if not (
            raw.keys() <= _FIELDS  # A misspelt `reaction` must not choose the first.
            and type(user) in _ID_TYPES
            and type(item_type) is str
            and type(item_id) in _ID_TYPES
            and type(liked) is bool
            and (reaction is None or (liked and reaction and type(reaction) is str))
        ):
            errors[place] = INVALID_OPERATION
        elif external.is_id(user := str(user)):
            operations[place] = (user, item_type, str(item_id), reaction or liked)
        else:
            errors[place] = InvalidUserId.code
    return operations, errors


def _refusals(operations: dict[int, Operation]) -> dict[int, str]:
    """Give the errors of operations that would be refused, so that they create no user."""
    errors = {}
    named: dict[str, dict[int, str]] = defaultdict(dict)
    for place, (_, item_type, item_id, liked) in operations.items():
        try:
            canonical = get_type(item_type).canonical(item_id)
            if isinstance(liked, str):
                reactions.stored(get_type(item_type), liked)
        except (NotFound, UnknownReaction) as error:
            errors[place] = error.code
        else:
            named[item_type][place] = canonical
    for item_type, ids in named.items():
        present = selectors.existing(item_type, set(ids.values()))
        errors |= {n: ItemNotFound.code for n, each in ids.items() if each not in present}
        rules = details.rules(Item.of(item_type, each) for each in present)
        for place, item_id in ids.items():
            user, *_, liked = operations[place]
            rule = rules.get(Item.of(item_type, item_id)) if liked else None
            if refusal := rule and rule.refusal(user if get_type(item_type).external else ""):
                errors[place] = refusal.code
    return errors
