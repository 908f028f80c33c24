"""Names for the ids of users and items."""

from collections.abc import Iterable

from django.contrib.auth import get_user_model
from django.db.models import Model

from thumbs.db import stored
from thumbs.db.expressions import as_keys
from thumbs.values.ids import user_key
from thumbs.values.items import Item


def usernames(ids: Iterable[str]) -> dict[str, str]:
    """Deleted users are left out."""
    keys = [each for each in ids if user_key().to_db(each) is not None]
    users = get_user_model()._base_manager.filter(pk__in=keys)
    return {str(user.pk): user.get_username() for user in users}


def rows_of(items: Iterable[Item]) -> dict[Item, Model]:
    """Deleted and external items are left out."""
    found: dict[Item, Model] = {}
    for item_type, ids in stored.by_type(items).items():
        if key := item_type.key:
            valid = [each for each in ids if key.to_db(each) is not None]
            rows = key.model._base_manager.filter(pk__in=as_keys(key, valid))
            found |= {Item.of(item_type.name, row.pk): row for row in rows}
    return found
