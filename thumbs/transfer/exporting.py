"""Exporting the stored likes, a page at a time."""

from collections.abc import Iterator
from datetime import datetime

from django.db.models import Q

from thumbs.db import stored
from thumbs.models import Thumb
from thumbs.transfer import external_users
from thumbs.transfer.files import Row
from thumbs.values.items import Item

PAGE = 5_000


def pages() -> Iterator[list[Row]]:
    """Give every stored like, leaving out those of deleted users and items.

    The order is that of the unique key, so a like that is redone meanwhile cannot come twice.
    """
    key = ("item_type", "item_id", "user_id")
    thumbs = Thumb.objects.order_by(*key).values_list(*key, "liked_at")
    after = Q()
    while page := list(thumbs.filter(after)[:PAGE]):
        likes = [(name, item_id, str(user), time) for name, item_id, user, time in page]
        present = stored.counts({Item.of(name, item_id) for name, item_id, _, _ in likes})
        users = {user for _, _, user, _ in likes}
        labels, absent = external_users.labels(users), stored.absent_users(users)
        yield [
            (labels.get(user, user), name, item_id, _text(time))
            for name, item_id, user, time in likes
            if user not in absent and Item.of(name, item_id) in present
        ]
        name, item_id, user, _ = likes[-1]
        after = (
            Q(item_type__gt=name)
            | Q(item_type=name, item_id__gt=item_id)
            | Q(item_type=name, item_id=item_id, user_id__gt=user)
        )


def _text(time: datetime) -> str:
    return time.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"  # The column is UTC.
