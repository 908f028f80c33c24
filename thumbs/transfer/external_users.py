"""Users of another system, who are written `ext:<their id there>` in a file."""

from collections.abc import Collection

from django.contrib.auth import get_user_model

from thumbs.transfer import guests
from thumbs.values.people import directory

PREFIX = "ext:"


def keys(named: Collection[str]) -> dict[str, str]:
    """Give the primary key for each `ext:<id>`, creating the users who are new."""
    if not (users := directory()):
        return {}
    ids = {each.removeprefix(PREFIX) for each in named}
    active = users.resolve(ids)
    inactive = _labels(external_id__in=ids - active.keys())  # They keep their likes.
    return {PREFIX + each: key for each, key in active.items()} | {
        label: key for key, label in inactive.items()
    }


def labels(users: Collection[str]) -> dict[str, str]:
    """Give `ext:<id>` for the primary keys of external users, and guests' labels for theirs."""
    external = _labels(pk__in=users, external_id__isnull=False) if directory() else {}
    return external | guests.labels(users)


def _labels(**lookups: object) -> dict[str, str]:
    found = get_user_model()._base_manager.filter(**lookups).values_list("pk", "external_id")
    return {str(key): f"{PREFIX}{each}" for key, each in found}
