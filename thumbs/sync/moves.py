"""Moving a like from one user to another, as part of a slice. See `thumbs.sync.merges`.

A move is a refresh record whose user is `<source>><target>`, so it displaces no user's own change.
"""

from collections.abc import Iterable, Iterator, Sequence

from django.contrib.auth import get_user_model
from django.utils import timezone

from thumbs.db import details, stored
from thumbs.models import Merge
from thumbs.registry import stored_type
from thumbs.values.items import Item
from thumbs.values.people import describe
from thumbs.values.records import LIKE, UNLIKE, Record
from thumbs.values.times import to_stamp

_TO = ">"


def records(merge: Merge, items: Sequence[Item]) -> list[Record]:
    """Give the moves, after refreshes whose release corrects both users' cached likes."""
    users = (merge.source, merge.target, merge.source + _TO + merge.target)
    return [Record(item, user) for user in users for item in items]


def any_in(records: Iterable[Record]) -> bool:
    return _TO in "".join([each.user for each in records])


def split(chunk: Sequence[Record]) -> tuple[Sequence[Record], list[Record]]:
    """Give the ordinary records, and the moves."""
    if not any_in(chunk):
        return chunk, []
    return [r for r in chunk if _TO not in r.user], [r for r in chunk if _TO in r.user]


def spelt_out(moves: Iterable[Record]) -> Iterator[list[Record]]:
    """Give each merge's moves as likes and unlikes. Store them before asking for the next."""
    items: dict[tuple[str, str], list[Item]] = {}
    for move in moves:
        source, _, target = move.user.partition(_TO)
        items.setdefault((source, target), []).append(move.item)
    # A database that was restored knows no such merge, and the ids may be other people's.
    wanted = Merge.objects.filter(source__in={source for source, _ in items}).order_by("pk")
    for users in wanted.values_list("source", "target") if items else ():
        if users in items and not stored.absent_users(users):
            yield list(_changes(*users, items.pop(users)))


def _changes(source: str, target: str, items: list[Item]) -> Iterator[Record]:
    rows = stored.rows([(item, user) for item in items for user in (source, target)])
    now, own = to_stamp(timezone.now()), _forbidden(target, items)
    for item in items:
        if moved := rows.get((item, source)):
            yield Record(item, source, UNLIKE, now)
            if item not in own:
                kept = rows.get((item, target), moved)
                time = min(kept.liked_ms, moved.liked_ms) * 1000
                yield Record(item, target, LIKE, time, reaction=kept.reaction)


def _forbidden(user: str, items: list[Item]) -> set[Item]:
    """Give the user's own items, of the types that take no like from an owner."""
    owners = details.owners_of(each for each in items if not stored_type(each.type).self_likes)
    if not owners:
        return set()
    external_id = describe(get_user_model()._base_manager.get(pk=user)).get("external_id")
    return {
        item
        for item, owner in owners.items()
        if owner == (external_id if stored_type(item.type).external else user)
    }
