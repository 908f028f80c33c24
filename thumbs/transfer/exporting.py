"""Exporting the stored likes, a page at a time."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache

from django.db.models import Q

from thumbs import reactions
from thumbs.db import stored
from thumbs.models import ReactionCount, Thumb
from thumbs.registry import all_types, stored_type
from thumbs.transfer import external_users
from thumbs.transfer.files import Row
from thumbs.transfer.layout import COLUMNS
from thumbs.transfer.marks import MARK
from thumbs.values.items import Item

PAGE = 5_000


def columns() -> Sequence[str]:
    """Give the columns. `reaction` is one only if a type has reactions, or a like holds one."""
    held = ReactionCount.objects.filter(count__gt=0)
    return COLUMNS if any(t.reactions for t in all_types()) or held.exists() else COLUMNS[:-1]


def pages(width: int) -> Iterator[list[Row]]:
    """Give every stored like, leaving out those of deleted users and items.

    The order is that of the unique key, so a like that is redone meanwhile cannot come twice.
    """
    key = ("item_type", "item_id", "user_id")
    thumbs = Thumb.objects.order_by(*key).values_list(*key, "liked_at", "reaction")
    after, name_of = Q(), cache(_reaction)
    while page := list(thumbs.filter(after)[:PAGE]):
        likes = [(name, item_id, str(user), time, held) for name, item_id, user, time, held in page]
        present = stored.counts({Item.of(name, item_id) for name, item_id, *_ in likes})
        users = {user for _, _, user, *_ in likes}
        labels, absent = external_users.labels(users), stored.absent_users(users)
        yield [
            (labels.get(user, user), name, item_id, _text(time), name_of(name, reaction))[:width]
            for name, item_id, user, time, reaction in likes
            if user not in absent and Item.of(name, item_id) in present
        ]
        name, item_id, user, *_ = likes[-1]
        after = (
            Q(item_type__gt=name)
            | Q(item_type=name, item_id__gt=item_id)
            | Q(item_type=name, item_id=item_id, user_id__gt=user)
        )


def _reaction(type_name: str, stored_name: str) -> str:
    """Mark one that the type has dropped, which an import would otherwise take for a mistake."""
    item_type = stored_type(type_name)
    name = reactions.named(item_type, stored_name) or stored_name
    return MARK + name if name and name not in item_type.reactions else name


def _text(time: datetime) -> str:
    return time.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"  # The column is UTC.
