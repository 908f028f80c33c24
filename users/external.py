"""The host system's users, each of whom gets a row here on first sight.

Redis remembers which row an id stands for as a ticket, so that erasing or deactivating the user
takes effect at once on every process.
"""

import re
from collections.abc import Collection, Iterable

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction

from thumbs.access import tickets
from thumbs.db import sql
from users.errors import InvalidUserId
from users.models import EXTERNAL, User

# A URL's path cannot hold `.` or `..`.
is_id = re.compile(r"(?!\.\.?\Z)[A-Za-z0-9._~@+|:-]{1,64}").fullmatch

_LOOKUP = f"""
    SELECT j.host_id, u.id, u.is_active
    FROM {sql.rows(host_id=sql.ID)} STRAIGHT_JOIN {sql.table(User)} u ON u.external_id = j.host_id
"""

Found = dict[str, str | None]  # The host's id -> `str(user.pk)`, or None if deactivated.


def resolve(ids: Iterable[str]) -> dict[str, str]:
    """Give `str(user.pk)` for each of the host's ids, creating the users who are new.

    Deactivated users are left out. A malformed id raises InvalidUserId.
    """
    wanted = {checked(each) for each in ids}
    found = find(wanted)
    found |= create(wanted - found.keys())
    return {each: pk for each, pk in found.items() if pk}


def checked(external_id: str) -> str:
    if not is_id(external_id):
        raise InvalidUserId
    return external_id


def recall(ids: Iterable[str]) -> Found:
    """Give the users whom Redis remembers."""
    remembered = tickets.recall([EXTERNAL + each for each in ids])
    return {name.removeprefix(EXTERNAL): pk for name, pk in remembered.items()}


def find(ids: set[str]) -> Found:
    """Give the users who exist, of some well-formed ids."""
    found = recall(ids)
    return found | _load(ids - found.keys())


def create(ids: Collection[str]) -> Found:
    """Give users to well-formed ids, with one insert. Another process may be doing the same."""
    users = [
        User(external_id=each, username=_username(each), password=UNUSABLE_PASSWORD_PREFIX)
        for each in sorted(ids)
    ]
    User.objects.bulk_create(users, batch_size=5000, ignore_conflicts=True)
    return _load(ids)


def erase(external_id: str) -> None:
    """Delete the user, if there is one. The sync then removes their likes."""
    User.objects.filter(external_id=checked(external_id)).delete()


def _load(ids: Collection[str]) -> Found:
    rows = sql.run(_LOOKUP, [(each,) for each in ids])
    if active := {EXTERNAL + each: str(pk) for each, pk, is_active in rows if is_active}:
        transaction.on_commit(lambda: tickets.remember(active))
    return {each: str(pk) if is_active else None for each, pk, is_active in rows}


def _username(external_id: str) -> str:
    """MySQL compares usernames without case, so a suffix tells where the id has capitals."""
    capitals = sum(1 << place for place, sign in enumerate(external_id) if sign.isupper())
    return EXTERNAL + external_id + (f"#{capitals:x}" if capitals else "")
