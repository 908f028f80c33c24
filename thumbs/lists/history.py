"""What a user likes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from thumbs import reactions
from thumbs.db import details, paging, stored
from thumbs.lists.keyset import from_cursor
from thumbs.lists.merge import Like, MergedList
from thumbs.redis import keys
from thumbs.registry import ItemType
from thumbs.sync.strangers import strangers
from thumbs.values.items import Item
from thumbs.values.states import Liked
from thumbs.values.times import from_ms


class History(MergedList[Liked]):
    def __init__(self, user_id: str, types: Collection[ItemType], *, viewer: Any) -> None:
        self.sets = {shard: shard.likes + user_id for shard in keys.shards()}
        self.types, self._user, self._viewer = types, user_id, viewer
        self._palettes = {each.name: reactions.palette(each) for each in types}
        self._ranges = {each.name: paging.of_user_and_type(user_id, each.name) for each in types}

    def key(self, member: str) -> Item:
        return Item(member)

    def place(self, cursor: str) -> Like:
        ms, type_name, item_id = from_cursor(cursor, int, str, str)
        return Like(ms, Item.of(type_name, item_id))

    def rows(self, after: Like | None, size: int) -> dict[Like, str]:
        likes = {}
        for type_name, of_type in self._ranges.items():
            if after is None:
                rows = of_type
            elif after.key.type == type_name:
                rows = of_type.cut("<", after.ms, after.key.id)
            else:  # This type's likes of that millisecond are all still to come, or all past.
                rows = of_type.cut("<=" if Item.of(type_name, "") < after.key else "<", after.ms)
            for ms, each, reaction in replace(rows, last="reaction").first(size):
                likes[Like(ms, Item.of(type_name, each))] = reaction
        return likes

    def by_shard(self, members: list[str]) -> Mapping[keys.Shard, Sequence[str]]:
        return keys.by_shard(members)

    def own(self, pending: list[tuple[int, str]]) -> list[tuple[int, str]]:
        user, used = stored.people([self._user]), keys.by_shard(item for _, item in pending)
        foreign = {shard for shard in used if strangers(shard, user)}
        return [each for each in pending if keys.shard_of(each[1]) not in foreign]

    def show(self, likes: dict[Like, str]) -> dict[Like, Liked]:
        wanted = [each.key for each in likes if each.key.type in self._ranges]
        shown = details.existing(wanted)
        for item_type, ids in stored.by_type(shown).items():
            shown -= {Item.of(item_type.name, i) for i in item_type.hidden_from(self._viewer, ids)}
        results = {e: Liked(e.key.type, e.key.id, from_ms(e.ms)) for e in likes if e.key in shown}
        for each, result in results.items():
            if palette := self._palettes[result.type]:
                result.reaction = palette.name(likes[each])
        return results
