"""Names for the user ids that Redis holds."""

from collections.abc import Iterable

from django.contrib.auth import get_user_model

from thumbs.values.ids import user_key


def usernames(ids: Iterable[str]) -> dict[str, str]:
    """Deleted users are left out."""
    keys = [each for each in ids if user_key().to_db(each) is not None]
    users = get_user_model()._base_manager.filter(pk__in=keys)
    return {str(user.pk): user.get_username() for user in users}
