"""What the database holds, read in bulk for cold caches and for the sync."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import DateTimeField

from thumbs.db import guests
from thumbs.db.dialect import sql
from thumbs.models import Deletion, ReactionCount, Thumb, ThumbCount
from thumbs.registry import ItemType, stored_type
from thumbs.values.ids import PrimaryKey, user_key
from thumbs.values.items import Item, Pair
from thumbs.values.people import fingerprint, traits
from thumbs.values.tallies import Tally

HEAVY = 2000  # A user with more likes than this is cached pair by pair.

PairAndMore = tuple[Item, str, *tuple[int | str, ...]]


class Row(NamedTuple):
    pk: int
    liked_ms: int
    reaction: str


class UserLikes(NamedTuple):
    complete: dict[str, dict[Item, int]]  # user -> item -> time of the like in ms
    reactions: dict[Pair, str]  # Those of these likes that are not plain.
    heavy: set[str]
    fingerprints: dict[str, str]


def by_type(items: Iterable[Item]) -> dict[ItemType, list[str]]:
    """Group items into the ids of each type."""
    ids = defaultdict(list)
    for type_name, item_id in (item.parts for item in items):
        ids[type_name].append(item_id)
    return {stored_type(type_name): item_ids for type_name, item_ids in ids.items()}


def item_rows(item_type: ItemType, ids: Iterable[str]) -> tuple[str, Sequence[Sequence[object]]]:
    """Give the FROM clause and the values for items, with `j.pk` to join their model's table."""
    key = item_type.key
    values = [(item_type.name, each, key.to_db(each) if key else None) for each in ids]
    return sql.item_rows(pk=sql.key_type(key)), values


def counts(items: Collection[Item]) -> dict[Item, int]:
    """Give the stored count of each of the items that exists."""
    return dict(_of_items(items, "COALESCE(c.count, 0)"))


def tallies(items: Collection[Item]) -> dict[Item, Tally]:
    """Give what `counts` does, with the reactions."""
    joined = sql.left_join(ReactionCount, "r", f"{sql.same_item('r')} AND r.count > 0")
    found: dict[Item, Tally] = {}
    columns = "COALESCE(c.count, 0), r.reaction, r.count"
    for item, people, reaction, count in _of_items(items, columns, joined):
        others = found[item].others if item in found else {}
        found[item] = Tally(people, {**others, reaction: count} if reaction else others)
    return found


def _of_items(items: Collection[Item], columns: str, joined: str = "") -> Iterator[Any]:
    """Give the item and the columns, for the items that exist."""
    for item_type, ids in by_type(items).items():
        source, values = item_rows(item_type, ids)
        present = _keyed(item_type.key) if item_type.key else ""
        for n, *found in sql.run(
            f"""
            SELECT j.n, {columns} FROM {source} {present}
            {sql.left_join(ThumbCount, "c", sql.same_item("c"))}
            {sql.left_join(Deletion, "d", sql.same_item("d"))} {joined}
            WHERE d.id IS NULL
            """,
            values,
        ):
            yield Item.of(item_type.name, ids[n - 1]), *found


def people(users: Collection[str]) -> dict[str, str]:
    """Give the fingerprint of each user who exists, and whose key has no likes left to delete."""
    listed = list(users)
    return {listed[n - 1]: _fingerprint(found) for n, *found in _of_users(listed)}


def absent_users(users: Collection[str]) -> set[str]:
    return set(users) - people(users).keys()


def _of_users(users: Sequence[str], *columns: str) -> Sequence[Any]:
    """Select `j.n`, the columns and the traits of a fingerprint, for the users who exist."""
    key, selected = user_key(), ["j.n", *columns, *_traits("m")]
    accounts = sql.run(
        f"""
        SELECT {", ".join(selected)}
        FROM {sql.rows(pk=sql.key_type(key), user_id=sql.ID)} {_keyed(key)}
        {sql.left_join(Deletion, "d", "d.user_id = j.user_id", "deletion_user")}
        WHERE d.id IS NULL
        """,
        [(key.to_db(user), user) for user in users],
    )
    return [*accounts, *guests.among(users, *columns)] if len(accounts) < len(users) else accounts


def _traits(alias: str) -> Iterator[str]:
    for trait in traits():
        column = f"{alias}.{sql.quoted(str(trait.column))}"
        yield sql.as_ms(column) if isinstance(trait, DateTimeField) else column


def _fingerprint(found: Sequence[Any]) -> str:
    return fingerprint(*found) if found else ""


def pair_rows(**more: str) -> str:
    return sql.item_rows(user_id=sql.key_type(user_key()), **more)


def pair_values(pairs: Sequence[PairAndMore]) -> list[tuple[object, ...]]:
    """Give pairs as rows of `pair_rows`, followed by whatever follows each."""
    if not pairs:
        return []
    items, users, *more = zip(*pairs, strict=True)
    types, ids = zip(*map(cache(attrgetter("parts")), items), strict=True)
    return list(zip(types, ids, map(user_key().to_db, users), *more, strict=True))


def rows(pairs: Sequence[Pair]) -> dict[Pair, Row]:
    """Give the row of each of the pairs that has one."""
    found = sql.run(
        f"""
        SELECT j.n, t.id, {sql.as_ms("t.liked_at")}, t.reaction
        FROM {pair_rows()} {sql.join_one(Thumb, "t", sql.same_item("t"), "user_id", "thumb_once")}
        """,
        pair_values(pairs),
    )
    return {pairs[n - 1]: Row(*row) for n, *row in found}


def one_pair(item: Item, user: str) -> tuple[int, str, Row | None] | None:
    """Give in one query what `counts`, `people` and `rows` would, if both item and user exist."""
    item_type, to_db = stored_type(item.type), user_key().to_db
    pk = item_type.key.to_db(item.id) if item_type.key else None
    values = [(*item.parts, to_db(user), user, pk)]
    for count, row, liked_ms, reaction, *found in sql.run(_one_pair(item_type.key), values):
        return count, _fingerprint(found), None if row is None else Row(row, liked_ms, reaction)
    return None


@cache
def _one_pair(key: PrimaryKey | None) -> str:
    users, same = user_key().model, f"{sql.same_item('t')} AND t.user_id = j.user_id"
    selected = [
        "COALESCE(c.count, 0)",
        "t.id",
        sql.as_ms("t.liked_at"),
        "t.reaction",
        *_traits("u"),
    ]
    return f"""
        SELECT {", ".join(selected)}
        FROM {pair_rows(user_text=sql.ID, pk=sql.key_type(key))} {_keyed(key) if key else ""}
        {sql.join(users, "u", f"u.{sql.key_column(users)} = j.user_id")}
        {sql.left_join(ThumbCount, "c", sql.same_item("c"))}
        {sql.left_join(Thumb, "t", same, "thumb_once")}
        {sql.left_join(Deletion, "d", sql.same_item("d"))}
        {sql.left_join(Deletion, "e", "e.user_id = j.user_text", "deletion_user")}
        WHERE d.id IS NULL AND e.id IS NULL
    """


def likes_of(users: Collection[str]) -> UserLikes:
    """Give all the likes of each user who is not heavy. Users who do not exist are left out."""
    key, listed, likes = user_key(), list(users), UserLikes({}, {}, set(), {})
    history = sql.indexed(Thumb, "t", "thumb_history")
    has_like = f"(SELECT 1 FROM {history} WHERE t.user_id = j.pk LIMIT 1 OFFSET %d)"
    to_load = []
    for n, has_any, is_heavy, *found in _of_users(listed, has_like % 0, has_like % HEAVY):
        user = listed[n - 1]
        likes.fingerprints[user] = _fingerprint(found)
        if is_heavy:
            likes.heavy.add(user)
        else:
            likes.complete[user] = {}
            if has_any:
                to_load.append(user)
    for n, item, liked_ms, reaction in sql.run(
        f"""
        SELECT j.n, {sql.item_name("t")}, {sql.as_ms("t.liked_at")}, t.reaction
        FROM {sql.rows(pk=sql.key_type(key))}
        {sql.join(Thumb, "t", "t.user_id = j.pk", "thumb_history")}
        """,
        [(key.to_db(user),) for user in to_load],
    ):
        likes.complete[to_load[n - 1]][Item(item)] = liked_ms
        if reaction:
            likes.reactions[Item(item), to_load[n - 1]] = reaction
    for user in to_load:
        if len(likes.complete[user]) > HEAVY:  # The sync stored more between the two queries.
            del likes.complete[user]
            likes.heavy.add(user)
    return likes


def _keyed(key: PrimaryKey) -> str:
    return sql.join(key.model, "m", sql.same_key(key, key.model))
