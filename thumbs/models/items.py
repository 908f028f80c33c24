"""What hosts have said of their items."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from thumbs.db.fields import ExactTextField
from thumbs.models.base import ItemRow, exact
from thumbs.values.details import LONGEST_GROUP, Details
from thumbs.values.items import Item


class ItemDetail(ItemRow):
    """An external item that its host has listed. A model's row has fields of its own."""

    owner = exact(_("owner"), 64, blank=True, default="")
    group = ExactTextField(_("group"), max_length=LONGEST_GROUP, blank=True, default="")
    open = models.BooleanField(_("open to likes"), default=True)

    class Meta:
        verbose_name = _("item")
        verbose_name_plural = _("items")
        constraints = [
            models.UniqueConstraint(fields=["item_type", "item_id"], name="itemdetail_once"),
        ]
        indexes = [
            models.Index(fields=["item_type", "group", "item_id"], name="itemdetail_group"),
            models.Index(fields=["owner"], name="itemdetail_owner"),
        ]

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id}"

    @property
    def item(self) -> Item:
        return Item.of(self.item_type, self.item_id)

    @property
    def details(self) -> Details:
        return Details(self.owner, self.group, self.open)


class StaleRule(ItemRow):
    """The outbox of items whose cached rule the sync has yet to check."""

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id}"
