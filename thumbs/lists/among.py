"""Which of some users like an item, at a cost that its other likes do not change."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from django.contrib.auth import get_user_model

from thumbs.db import stored
from thumbs.errors import InvalidAmong, ThumbsError
from thumbs.lists.likers import Likers
from thumbs.lists.merge import Like
from thumbs.redis import overlay
from thumbs.redis.keys import Shard
from thumbs.registry import ItemType
from thumbs.values.ids import user_key
from thumbs.values.items import Item
from thumbs.values.people import directory

MAX_USERS = 100
_EXTERNAL = "ext:"


class LikersAmong(Likers):
    def __init__(
        self, item_type: ItemType, item_id: str, reaction: str | None, users: Iterable[Any]
    ) -> None:
        super().__init__(item_type, item_id, reaction)
        self._item, self._among = Item.of(item_type.name, item_id), _keys(users)

    def rows(self, after: Like | None, size: int) -> dict[Like, str]:
        rows = stored.rows([(self._item, user) for user in self._among])
        return {Like(row.liked_ms, self.key(user)): row.reaction for (_, user), row in rows.items()}

    def pending(
        self, sets: overlay.Sets, after: Like | None, size: int
    ) -> tuple[dict[Shard, str], list[tuple[int, str]]]:
        marks, _ = overlay.likes(sets, until=0, size=1)
        times = overlay.scores(sets, marks, self.by_shard(self._among))
        return marks, [(ms, user) for user, ms in times.items() if ms > 0]


def _keys(users: Iterable[Any]) -> list[str]:
    """Give the keys of users, of keys and of `ext:<id>`s. An id that is nobody's is left out."""
    named = list(islice(users, MAX_USERS + 1))
    if isinstance(users, str) or len(named) > MAX_USERS:
        raise InvalidAmong
    keys, external_ids, hosts = set(), set(), directory()
    try:
        for user in named:
            if hosts and isinstance(user, str) and user.startswith(_EXTERNAL):
                external_ids.add(hosts.checked(user.removeprefix(_EXTERNAL)))
            else:
                keys.add(user_key().canonical(str(getattr(user, "pk", user))))
    except ThumbsError:
        raise InvalidAmong from None
    if external_ids:
        found = get_user_model()._base_manager.filter(external_id__in=external_ids)
        keys.update(map(str, found.values_list("pk", flat=True)))
    return sorted(keys)
