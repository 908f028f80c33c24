"""What the text in the search box of the thumb list stands for: one item, or else one user."""

from contextlib import suppress

from django.contrib.auth import get_user_model
from django.core.exceptions import ValidationError

from thumbs.errors import InvalidId, UnknownType
from thumbs.registry import get_type
from thumbs.values.guests import is_guest
from thumbs.values.ids import user_key
from thumbs.values.items import Item

USER_PREFIX = "user="  # Then an id, which is taken for nothing else.


def item(text: str) -> Item | None:
    """Give the item that a text like `blog:7` names."""
    type_name, _, item_id = text.partition(":")
    with suppress(UnknownType, InvalidId):
        return Item.of(type_name, get_type(type_name).canonical(item_id))
    return None


def user(text: str) -> str | None:
    """Give the id of the user with this username, or else this host's id, or else this id."""
    if text.startswith(USER_PREFIX) and is_guest(guest := text.removeprefix(USER_PREFIX)):
        return guest
    model = get_user_model()
    lookups = {model.USERNAME_FIELD: text}
    if text.isascii() and any(field.name == "external_id" for field in model._meta.concrete_fields):
        lookups["external_id"] = text
    for lookup in () if text.startswith(USER_PREFIX) else lookups.items():
        with suppress(ValueError, ValidationError):  # The column holds numbers or UUIDs.
            for pk in model._base_manager.filter(lookup).values_list("pk", flat=True)[:1]:
                return str(pk)
    with suppress(InvalidId):
        return user_key().canonical(text.removeprefix(USER_PREFIX))
    return None
