"""What the text in the search box of the thumb list may stand for."""

from contextlib import suppress

from django.contrib.auth import get_user_model
from django.core.exceptions import ValidationError

from thumbs.errors import InvalidId
from thumbs.registry import all_types
from thumbs.values.ids import user_key

USER_PREFIX = "user="  # Then an id, which is taken for nothing else.


def users(text: str) -> list[str]:
    """Give the ids of the users with this id, username or host's id."""
    model = get_user_model()
    found = set()
    with suppress(InvalidId):
        found.add(user_key().canonical(text.removeprefix(USER_PREFIX)))
    lookups = {model.USERNAME_FIELD: text}
    if text.isascii() and any(field.name == "external_id" for field in model._meta.concrete_fields):
        lookups["external_id"] = text
    for lookup in lookups.items():
        with suppress(ValueError, ValidationError):  # The column holds numbers or UUIDs.
            found.update(map(str, model._base_manager.filter(lookup).values_list("pk", flat=True)))
    return sorted(found)


def items(text: str) -> list[tuple[str, str]]:
    """Give the type and id of each item that `7` or `blog:7` may name."""
    type_name, _, item_id = text.rpartition(":")
    found = []
    for item_type in all_types():
        if type_name in {"", item_type.name}:
            with suppress(InvalidId):
                found.append((item_type.name, item_type.canonical(item_id)))
    return found
