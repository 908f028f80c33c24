"""What there is to read about a user."""

from django.db.models import Sum

from thumbs.registry import all_types
from users.models import User


def likes_received(user: User) -> int:
    """Give the stored likes on the items of which the user is the `author`.

    Only types that publish their count in a column take part, so bookmarks do not.
    """
    total = 0
    for item_type in all_types():
        if field := item_type.count_field:
            model = field.model
            if any(f.name == "author" and f.related_model is User for f in model._meta.fields):
                written = model._default_manager.filter(author=user.pk)
                total += written.aggregate(likes=Sum(field.name, default=0))["likes"]
    return total
