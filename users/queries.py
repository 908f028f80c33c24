"""The queries behind credentials. They are raw, as compiling one costs more than running it."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.sessions.models import Session
from django.utils import timezone

from thumbs.db.dialect import sql
from thumbs.values.ids import primary_key
from thumbs.values.people import Person, fingerprint
from thumbs.values.times import to_ms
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
_ACCOUNTS = f"""
    SELECT u.password, {_PERSON} FROM {sql.rows(pk=sql.NUMBER)} {sql.join(User, "u", "u.id = j.pk")}
    WHERE u.is_active
"""
_NEW_EXTERNAL_USERS = sql.insert_new(
    sql.rows(name=sql.ID, username=sql.TEXT, joined_ms=sql.NUMBER),
    User,
    {
        "external_id": "j.name",
        "username": "j.username",
        "date_joined": sql.from_ms("j.joined_ms"),
        "password": f"'{UNUSABLE_PASSWORD_PREFIX}'",
        "is_active": "TRUE",
        **dict.fromkeys(("is_staff", "is_superuser"), "FALSE"),
        **dict.fromkeys(("first_name", "last_name", "email"), "''"),
    },
)


class TokenRow(NamedTuple):
    person: Person
    expires_ms: int


def tokens(digests: Collection[str]) -> dict[str, TokenRow]:
    """Give the tokens of active users, expired or not."""
    rows = sql.run(_TOKENS, [(each,) for each in digests])
    return {digest: TokenRow(_person(*user), expires) for digest, expires, *user in rows}


def working_service_keys(digests: Collection[str]) -> set[str]:
    return {digest for (digest,) in sql.run(_SERVICE_KEYS, [(each,) for each in digests])}


def sessions(keys: Collection[str]) -> dict[str, str]:
    """Give the encoded data of the sessions that have not expired."""
    statement = f"""
        SELECT s.session_key, s.session_data FROM {sql.rows(pk=sql.key_type(primary_key(Session)))}
        {sql.join(Session, "s", "s.session_key = j.pk")}
        WHERE s.expire_date > %s
    """
    return dict(sql.run(statement, [(each,) for each in keys], sql.time(to_ms(timezone.now()))))


def passwords(pks: Collection[int]) -> dict[Person, str]:
    """Give the password hashes of those of the users who are active."""
    rows = sql.run(_ACCOUNTS, [(each,) for each in pks])
    return {_person(*user): password for password, *user in rows}


def external_users(ids: Collection[str]) -> dict[str, Person | None]:
    """Give the host's users who exist, with None for one who is deactivated."""
    rows = sql.run(_EXTERNAL_USERS, [(each,) for each in ids])
    return {each: _person(*user) if is_active else None for each, is_active, *user in rows}


def add_external_users(usernames: Mapping[str, str]) -> None:
    """Give rows to the host's ids that have none. In order, so that two callers cannot deadlock."""
    now = to_ms(timezone.now())
    sql.run(_NEW_EXTERNAL_USERS, [(*each, now) for each in sorted(usernames.items())])


def _person(pk: int, username: str, joined_ms: int) -> Person:
    return Person(str(pk), fingerprint(username, joined_ms))
