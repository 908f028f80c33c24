"""Users of another system, who are written `ext:<their id there>`.

The user model keeps that id in `external_id`, and its app has a module `external` with the two
functions of `Directory`. A project with no such module has local users only.
"""

from collections.abc import Collection, Iterable, Mapping
from importlib import import_module
from typing import Any, Protocol

from django.contrib.auth import get_user_model
from django.utils.module_loading import module_has_submodule

PREFIX = "ext:"


class Directory(Protocol):
    def checked(self, external_id: str) -> str:
        """Give the id back, or raise a ThumbsError that says what is wrong with it."""

    def resolve(self, ids: Iterable[str]) -> Mapping[str, str]:
        """Give `str(user.pk)` for the ids of active users, creating the users who are new."""


def directory() -> Directory | None:
    model = get_user_model()
    app: Any = model._meta.app_config
    if hasattr(model, "external_id") and module_has_submodule(app.module, "external"):
        return import_module(f"{app.name}.external")
    return None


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
    """Give `ext:<id>` for those of the primary keys that belong to external users."""
    return _labels(pk__in=users, external_id__isnull=False) if directory() else {}


def _labels(**lookups: object) -> dict[str, str]:
    found = get_user_model()._base_manager.filter(**lookups).values_list("pk", "external_id")
    return {str(key): f"{PREFIX}{each}" for key, each in found}
