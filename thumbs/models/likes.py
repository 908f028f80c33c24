"""The record: likes, and their counts."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from thumbs.db.indexes import TopIndex
from thumbs.models.base import ItemRow, exact


class Thumb(ItemRow):
    """One user's like on one item."""

    # The sync removes a deleted user's likes in steps, and corrects the counts as it goes.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.DO_NOTHING,
        verbose_name=_("user"),
        related_name="+",
        db_constraint=False,
        db_index=False,
    )
    liked_at = models.DateTimeField(_("liked at"))
    reaction = exact(_("reaction"), 24, db_default="", default="")  # See `thumbs.values.tallies`.

    class Meta:
        verbose_name = _("thumb")
        verbose_name_plural = _("thumbs")
        constraints = [
            models.UniqueConstraint(fields=["item_type", "item_id", "user"], name="thumb_once"),
        ]
        indexes = [
            models.Index(
                fields=["item_type", "item_id", "reaction", "liked_at", "user"], name="thumb_likers"
            ),
            models.Index(
                fields=["user", "item_type", "liked_at", "item_id", "reaction"],
                name="thumb_history",
            ),
            models.Index(fields=["liked_at"], name="thumb_recent"),
        ]

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id}:{self.user_id}"


class Unlike(ItemRow):
    """When a user last took a like back. An import leaves out any like that is older."""

    pk = models.CompositePrimaryKey("user_id", "item_type", "item_id")
    user_id = exact(None, 64)
    unliked_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id}:{self.user_id}"


class ThumbCount(ItemRow):
    """The stored number of likes of an item."""

    pk = models.CompositePrimaryKey("item_type", "item_id")
    count = models.BigIntegerField()
    score = models.BigIntegerField(db_default=0)  # The sum of their reactions' weights.

    class Meta:
        default_permissions = ()
        indexes = [TopIndex(fields=["item_type", "-score", "item_id"], name="thumbcount_top")]

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id}"


class ReactionCount(ItemRow):
    """How many of an item's likes are one reaction. The rest are its type's plain reaction."""

    pk = models.CompositePrimaryKey("item_type", "item_id", "reaction")
    reaction = exact(None, 24)
    count = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id} {self.reaction}"
