"""What a user likes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from thumbs.db import stored
from thumbs.lists.keyset import from_cursor
from thumbs.lists.merge import END_OF_TIME, Like, MergedList
from thumbs.lists.rows import Range
from thumbs.redis import keys
from thumbs.registry import ItemType
from thumbs.values.ids import user_key
from thumbs.values.items import Item
from thumbs.values.states import Liked
from thumbs.values.times import from_ms


class History(MergedList[Liked]):
    def __init__(self, user_id: str, types: Iterable[ItemType], *, viewer: Any) -> None:
        self.sets = {shard: shard.likes + user_id for shard in keys.shards()}
        self._viewer = viewer
        user = user_key().to_db(user_id)
        self._ranges = {
            each.name: Range("thumb_history", {"user_id": user, "item_type": each.name}, "item_id")
            for each in types
        }

    def key(self, member: str) -> Item:
        return Item(member)

    def place(self, cursor: str) -> Like:
        ms, type_name, item_id = from_cursor(cursor, int, str, str)
        return Like(ms, Item.of(type_name, item_id))

    def rows(self, after: Like | None, size: int) -> list[Like]:
        likes = []
        for type_name, of_type in self._ranges.items():
            prefix = f"{type_name}:"
            if after is None:
                rows = of_type.newest(size, until=END_OF_TIME)
            elif after.key.startswith(prefix):
                rows = of_type.newest(size, until=after.ms, below=after.key.removeprefix(prefix))
            else:  # This type's likes of that millisecond are all still to come, or all past.
                rows = of_type.newest(size, until=after.ms if prefix < after.key else after.ms - 1)
            likes += [Like(ms, Item.of(type_name, item_id)) for ms, item_id in rows]
        return likes

    def by_shard(self, members: list[str]) -> Mapping[keys.Shard, Sequence[str]]:
        return keys.by_shard(members)

    def show(self, likes: list[Like]) -> dict[Like, Liked]:
        wanted = [each.key for each in likes if each.key.type in self._ranges]
        shown = set(stored.counts(wanted))
        for item_type, ids in stored.by_type(shown).items():
            shown -= {Item.of(item_type.name, i) for i in item_type.hidden_from(self._viewer, ids)}
        return {
            each: Liked(each.key.type, each.key.id, from_ms(each.ms))
            for each in likes
            if each.key in shown
        }
