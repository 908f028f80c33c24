"""Who likes an item."""

from collections.abc import Mapping, Sequence
from typing import Any

from thumbs.db import paging, stored
from thumbs.lists.merge import Like, MergedList
from thumbs.lists.user_cursors import from_user_cursor
from thumbs.redis.keys import Shard, shard_of
from thumbs.sync.strangers import strangers
from thumbs.values.ids import UuidKey, user_key
from thumbs.values.items import Item
from thumbs.values.states import Liker
from thumbs.values.times import from_ms


class Likers(MergedList[Liker]):
    def __init__(self, *, type_name: str, item_id: str) -> None:
        item, self._users = Item.of(type_name, item_id), user_key()
        self._shard = shard_of(item)
        self.sets = {self._shard: self._shard.recent + item}
        self._kind: type[int | str] = str if isinstance(self._users, UuidKey) else int
        self._range = paging.of_item(type_name, item_id)

    def key(self, member: str) -> Any:
        return self._kind(member)

    def place(self, cursor: str) -> Like:
        return Like(*from_user_cursor(cursor, int, self._kind))

    def rows(self, after: Like | None, size: int) -> list[Like]:
        rows = self._range.cut("<", *after) if after else self._range
        return [Like(ms, user) for ms, user, _ in rows.first(size)]

    def by_shard(self, members: list[str]) -> Mapping[Shard, Sequence[str]]:
        return {self._shard: members}

    def own(self, pending: list[tuple[int, str]]) -> list[tuple[int, str]]:
        others = strangers(self._shard, stored.people({user for _, user in pending}))
        return [each for each in pending if each[1] not in others]

    def show(self, likes: list[Like]) -> dict[Like, Liker]:
        users = self._users.model._default_manager.filter(pk__in=[each.key for each in likes])
        active = {self.key(str(u.pk)): u for u in users if getattr(u, "is_active", True)}
        return {
            each: Liker(active[each.key], from_ms(each.ms)) for each in likes if each.key in active
        }
