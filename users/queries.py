"""The lookups behind credentials. They are raw, as compiling one costs more than running it."""

from collections.abc import Collection
from typing import NamedTuple

from thumbs.db.dialect import sql
from thumbs.values.people import Person, fingerprint
from users.models import ServiceKey, Token, User

_NAMES = sql.rows(name=sql.ID)
_PERSON = f"u.id, u.username, {sql.as_ms('u.date_joined')}"
_TOKENS = f"""
    SELECT j.name, {sql.as_ms("t.expires_at")}, {_PERSON} FROM {_NAMES}
    {sql.join(Token, "t", "t.digest = j.name")}
    {sql.join(User, "u", "u.id = t.user_id")}
    WHERE u.is_active
"""
_SERVICE_KEYS = f"""
    SELECT j.name FROM {_NAMES} {sql.join(ServiceKey, "k", "k.digest = j.name")}
    WHERE k.revoked_at IS NULL
"""
_EXTERNAL_USERS = f"""
    SELECT j.name, u.is_active, {_PERSON} FROM {_NAMES}
    {sql.join(User, "u", "u.external_id = j.name")}
"""


class TokenRow(NamedTuple):
    person: Person
    expires_ms: int


def tokens(digests: Collection[str]) -> dict[str, TokenRow]:
    """Give the tokens of active users, expired or not."""
    rows = sql.run(_TOKENS, [(each,) for each in digests])
    return {digest: TokenRow(_person(*user), expires) for digest, expires, *user in rows}


def working_service_keys(digests: Collection[str]) -> set[str]:
    return {digest for (digest,) in sql.run(_SERVICE_KEYS, [(each,) for each in digests])}


def external_users(ids: Collection[str]) -> dict[str, Person | None]:
    """Give the host's users who exist, with None for one who is deactivated."""
    rows = sql.run(_EXTERNAL_USERS, [(each,) for each in ids])
    return {each: _person(*user) if is_active else None for each, is_active, *user in rows}


def _person(pk: int, username: str, joined_ms: int) -> Person:
    return Person(str(pk), fingerprint(username, joined_ms))
