"""The queries that add and remove the rows of likes."""

from collections.abc import Iterable, Sequence
from operator import itemgetter

from thumbs.db import stored
from thumbs.db.dialect import sql
from thumbs.models import Thumb
from thumbs.values.ids import user_key
from thumbs.values.items import Item, Pair


def new_rows(likes: Iterable[tuple[Item, str, int, str]]) -> list[tuple[object, ...]]:
    """Prepare likes for `insert`, each given as its item, user, time in ms and reaction.

    A chunk has few items and many users, so MySQL stores it soonest in the order of its users.
    """
    return stored.pair_values(sorted(likes, key=itemgetter(1)))


def insert(rows: Sequence[tuple[object, ...]]) -> None:
    sql.run(
        f"""
        INSERT INTO {sql.table(Thumb)} (item_type, item_id, user_id, liked_at, reaction)
        SELECT j.item_type, j.item_id, j.user_id, {sql.from_ms("j.liked_ms")}, j.reaction
        FROM {stored.pair_rows(liked_ms=sql.NUMBER, reaction=sql.TYPE)}
        """,
        rows,
    )


def delete(keys: Iterable[int]) -> None:
    sql.run(
        sql.delete(sql.rows(pk=sql.NUMBER), Thumb, "t", "t.id = j.pk", "PRIMARY"),
        [(k,) for k in keys],
    )


def of_items(items: Iterable[Item], most: int) -> list[Pair]:
    joined = sql.join(Thumb, "t", sql.same_item("t"), "thumb_once")
    return _pairs(f"{sql.item_rows()} {joined}", [each.parts for each in sorted(items)], most)


def of_users(users: Iterable[str], most: int, *, shard: int, of: int) -> list[Pair]:
    """Give some of the users' likes. Only some databases can leave out those of other shards."""
    key, joined = user_key(), sql.join(Thumb, "t", "t.user_id = j.pk", "thumb_history")
    in_shard = sql.perhaps_in_shard(sql.item_name("t"), shard, of)
    source = f"{sql.rows(pk=sql.key_type(key))} {joined} WHERE {in_shard}"
    return _pairs(source, [(key.to_db(user),) for user in sorted(users)], most)


def _pairs(source: str, values: Sequence[Sequence[object]], most: int) -> list[Pair]:
    found = sql.run(f"SELECT {sql.item_name('t')}, t.user_id FROM {source} LIMIT %s", values, most)
    from_db = user_key().from_db
    return [(Item(item), from_db(user)) for item, user in found]
