"""The queries about guests. They are raw, as compiling one costs more than running it."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from thumbs.db.dialect import sql
from thumbs.models import Deletion, Guest, Merge, Thumb
from thumbs.values.guests import guest_id, guest_number
from thumbs.values.ids import user_key
from thumbs.values.people import Person, fingerprint


class Found(NamedTuple):
    person: Person
    used_ms: int | None


def by_digest(digests: Collection[str]) -> dict[str, Found]:
    """Give the guests whose tokens work."""
    rows = sql.run(
        f"""
        SELECT j.digest, g.id, {sql.as_ms("g.used_at")}
        FROM {sql.rows(digest=sql.ID)} {sql.join(Guest, "g", "g.digest = j.digest")}
        WHERE g.merged_into = ''
        """,
        [(each,) for each in digests],
    )
    return {digest: Found(person(number, digest), used_ms) for digest, number, used_ms in rows}


def person(number: int, digest: str) -> Person:
    return Person(guest_id(number), fingerprint(*_traits(digest)))


def among(users: Sequence[str], *columns: str) -> Iterator[tuple[Any, ...]]:
    """Select for the guests among some users what `stored` does for those with an account.

    A guest is gone once their merge is over.
    """
    key = user_key()
    places = [(n, user, k) for n, user in enumerate(users, 1) if (k := guest_number(user))]
    if not places:
        return
    for n, *found, digest in sql.run(
        f"""
        SELECT {", ".join(["j.n", *columns, "g.digest"])}
        FROM {sql.rows(pk=sql.key_type(key), user_id=sql.ID, guest=sql.NUMBER)}
        {sql.join(Guest, "g", "g.id = j.guest")}
        {sql.left_join(Deletion, "d", "d.user_id = j.user_id", "deletion_user")}
        WHERE d.id IS NULL AND (g.merged_into = ''
            OR EXISTS (SELECT 1 FROM {sql.table(Merge)} r WHERE r.source = j.user_id))
        """,
        [(key.to_db(user), user, number) for _, user, number in places],
    ):
        yield places[n - 1][0], *found, *_traits(digest)


def with_likes(numbers: Sequence[int]) -> set[int]:
    users = [guest_id(each) for each in numbers]
    history = sql.indexed(Thumb, "t", "thumb_history")
    has_like = f"(SELECT 1 FROM {history} WHERE t.user_id = j.pk LIMIT 1)"
    return {numbers[n - 1] for n, has_any, *_ in among(users, has_like) if has_any}


def _traits(digest: str) -> tuple[str, str]:
    return digest[:32], digest[32:]
