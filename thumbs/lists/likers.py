"""Who likes an item."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from thumbs import reactions
from thumbs.db import paging, stored
from thumbs.lists.merge import Like, MergedList
from thumbs.lists.user_cursors import from_user_cursor
from thumbs.redis.keys import Shard, shard_of
from thumbs.registry import ItemType
from thumbs.sync.strangers import strangers
from thumbs.values.ids import UuidKey, user_key
from thumbs.values.items import Item
from thumbs.values.states import Liker
from thumbs.values.times import from_ms


class Likers(MergedList[Liker]):
    def __init__(self, item_type: ItemType, item_id: str, reaction: str | None = None) -> None:
        """`reaction` keeps only those who hold it."""
        item, self._users = Item.of(item_type.name, item_id), user_key()
        self.types, self._palette = [item_type], reactions.palette(item_type)
        self._only = None if reaction is None else reactions.stored(item_type, reaction, held=True)
        self._shard = shard_of(item)
        self.sets = {self._shard: self._shard.recent + item}
        self._kind: type[int | str] = str if isinstance(self._users, UuidKey) else int
        self._range = replace(paging.of_item(*item.parts), last="reaction")
        if self._only is not None:
            self._range = self._range.only(self._only)

    def key(self, member: str) -> Any:
        return self._kind(member)

    def place(self, cursor: str) -> Like:
        return Like(*from_user_cursor(cursor, int, self._kind))

    def rows(self, after: Like | None, size: int) -> dict[Like, str]:
        rows = self._range.cut("<", *after) if after else self._range
        return {Like(ms, user): reaction for ms, user, reaction in rows.first(size)}

    def by_shard(self, members: list[str]) -> Mapping[Shard, Sequence[str]]:
        return {self._shard: members}

    def own(self, pending: list[tuple[int, str]]) -> list[tuple[int, str]]:
        others = strangers(self._shard, stored.people({user for _, user in pending}))
        return [each for each in pending if each[1] not in others]

    def show(self, likes: dict[Like, str]) -> dict[Like, Liker]:
        likes = {each: name for each, name in likes.items() if self._only in {None, name}}
        users = self._users.model._default_manager.filter(pk__in=[each.key for each in likes])
        active = {self.key(str(u.pk)): u for u in users if getattr(u, "is_active", True)}
        results = {e: Liker(active[e.key], from_ms(e.ms)) for e in likes if e.key in active}
        if self._palette:
            for each, result in results.items():
                result.reaction = self._palette.name(likes[each])
        return results
