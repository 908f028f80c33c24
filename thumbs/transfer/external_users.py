"""Users of another system, who are written `ext:<their id there>` in a file."""

from collections.abc import Collection

from django.contrib.auth import get_user_model

from thumbs.values.people import directory

PREFIX = "ext:"


def keys(named: Collection[str]) -> dict[str, str]:
    """Give the primary key for each `ext:<id>`, creating the users who are new."""
    if not (users := directory()):
        return {}
    ids = {each.removeprefix(PREFIX) for each in named}
    active = users.resolve(ids)
    rest = get_user_model()._base_manager.filter(external_id__in=ids - active.keys())
    inactive = dict(rest.values_list("external_id", "pk"))  # They keep their likes.
    return {PREFIX + each: str(key) for each, key in {**active, **inactive}.items()}
