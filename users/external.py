"""The host system's users, each of whom gets a row here with their first write.

Redis remembers which row an id stands for as a ticket, so that erasing or deactivating the user
takes effect at once on every process.
"""

import re
from collections.abc import Collection, Iterable

from django.db import transaction

from thumbs.access import tickets
from thumbs.access.credentials import Ticket
from thumbs.db.outages import DATABASE_OUTAGES
from thumbs.errors import UserNotFound
from thumbs.items import listing
from thumbs.values.people import NOBODY, Person
from users import queries
from users.errors import InvalidUserId, UserDeactivated
from users.models import EXTERNAL, User

# A URL's path cannot hold `.` or `..`.
is_id = re.compile(r"(?!\.\.?\Z)[A-Za-z0-9._~@+|:-]{1,64}").fullmatch

Found = dict[str, Person | None]  # By the host's id, with None for one who is deactivated.


def ticket(external_id: str) -> Ticket:
    return Ticket(EXTERNAL + external_id, verify)


def verify(names: Collection[str], writes: bool) -> dict[str, tickets.Standing | Exception]:
    """A user who is new gets a row with their first write, and reads as nobody until then."""
    ids = {name.removeprefix(EXTERNAL) for name in names}
    found = queries.external_users(ids)
    absent = None if writes else NOBODY
    failure: Exception = UserNotFound()
    if writes and (new := ids - found.keys()):
        try:
            _insert(new)
            found |= queries.external_users(new)
        except DATABASE_OUTAGES as error:  # Such as a database that is read-only. The known go on.
            failure = error
    return {
        EXTERNAL + each: tickets.Standing(str(person))
        if (person := found.get(each, absent))
        else (UserDeactivated() if each in found else failure)
        for each in ids
    }


def resolve(ids: Iterable[str]) -> dict[str, str]:
    """Give `str(user.pk)` for each of the host's ids, creating the users who are new.

    Deactivated users are left out. A malformed id raises InvalidUserId.
    """
    wanted = {checked(each) for each in ids}
    found = _load(wanted)  # Not from Redis, as these keys go with no fingerprint.
    found |= create(wanted - found.keys())
    return {each: person.id for each, person in found.items() if person}


def checked(external_id: str) -> str:
    if not is_id(external_id):
        raise InvalidUserId
    return external_id


def find(ids: set[str]) -> Found:
    """Give the users who exist, of some well-formed ids."""
    values = tickets.recall([EXTERNAL + each for each in ids])
    found: Found = {
        each: person
        for each, value in zip(ids, values, strict=True)
        if value and (person := Person.parse(value)) and person.id
    }
    return found | _load(ids - found.keys())


def create(ids: Collection[str]) -> Found:
    """Give users to well-formed ids. Another process may be doing the same."""
    _insert(ids)
    return _load(ids)


def erase(external_id: str) -> None:
    """Delete the user, if there is one. The sync then removes their likes."""
    User.objects.filter(external_id=checked(external_id)).delete()
    listing.disown(external_id)  # An owner who never liked anything has no row.


def _insert(ids: Collection[str]) -> None:
    queries.add_external_users({each: _username(each) for each in ids})


def _load(ids: Collection[str]) -> Found:
    found = queries.external_users(ids)
    if active := {EXTERNAL + each: tickets.Standing(str(p)) for each, p in found.items() if p}:
        transaction.on_commit(lambda: tickets.remember(active))
    return found


def _username(external_id: str) -> str:
    """MySQL compares usernames without case, so a suffix tells where the id has capitals."""
    capitals = sum(1 << place for place, sign in enumerate(external_id) if sign.isupper())
    return EXTERNAL + external_id + (f"#{capitals:x}" if capitals else "")
