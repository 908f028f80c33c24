"""`request.user` for a claim. Django's own lazy objects would cost a like a tenth of its time."""

from typing import Any

from django.contrib.auth import get_user_model
from django.contrib.auth.models import AnonymousUser
from django.utils.translation import gettext as _
from rest_framework.exceptions import AuthenticationFailed

from thumbs.access.callers import prove
from thumbs.access.credentials import Claim
from thumbs.values.people import Person, differ


class ClaimedUser:
    """Stands in for the user. Their key proves the claim, and anything more reads their row.

    A host's user who has never written has no row, and so no key.
    """

    is_authenticated = True
    is_anonymous = False

    def __init__(self, claim: Claim, *, writes: bool) -> None:
        vars(self)["_asked"] = claim, writes

    def as_person(self) -> Person:
        if "_person" not in (known := vars(self)):
            claim, writes = self._asked
            known["_person"] = prove(claim, writes=writes)
        return known["_person"]

    @property
    def pk(self) -> Any:
        return get_user_model()._meta.pk.to_python(self.as_person().id or None)

    @property
    def _row(self) -> Any:
        if "_user" not in (known := vars(self)):
            known["_user"] = _load(self.as_person())
        return known["_user"]

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return type(self._row)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._row, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._row, name, value)

    def __eq__(self, other: object) -> bool:
        return bool(self._row == other)

    def __hash__(self) -> int:
        return hash(self._row)

    def __str__(self) -> str:
        return str(self._row)


def _load(person: Person) -> Any:
    if not person.id:
        return AnonymousUser()
    user = get_user_model()._default_manager.filter(pk=person.id).first()
    if not user or not user.is_active or differ(Person.of(user).fingerprint, person.fingerprint):
        raise AuthenticationFailed(_("The user is deleted or deactivated."))
    return user
