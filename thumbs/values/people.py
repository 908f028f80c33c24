"""What thumbs knows of users, whichever user model the project has.

A project may keep the users of another system. Its user model then has their id there in
`external_id`, and its app has a module `external` with the two functions of `Directory`.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, Protocol

from django.contrib.auth import get_user_model
from django.utils.module_loading import module_has_submodule


class Directory(Protocol):
    def checked(self, external_id: str) -> str:
        """Give the id back, or raise a ThumbsError that says what is wrong with it."""

    def resolve(self, ids: Iterable[str]) -> Mapping[str, str]:
        """Give `str(user.pk)` for the ids of active users, creating the users who are new."""


@cache
def directory() -> Directory | None:
    model = get_user_model()
    app: Any = model._meta.app_config
    if hasattr(model, "external_id") and module_has_submodule(app.module, "external"):
        return import_module(f"{app.name}.external")
    return None


def describe(user: Any) -> dict[str, str]:
    """Give what answers and events show of a user."""
    shown = {"id": str(user.pk), "username": user.get_username()}
    if directory() and user.external_id:
        shown["external_id"] = user.external_id
    return shown
