"""Views, which are kept only as counts."""

from django.db import models

from thumbs.models.base import ItemRow, exact


class ViewCount(ItemRow):
    """The stored number of views of an item."""

    pk = models.CompositePrimaryKey("item_type", "item_id")
    count = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id}"


class ViewCursor(models.Model):
    """The last slice of a shard's views that was added. It outlasts the shard's layout."""

    shard = exact(None, 64, primary_key=True)
    slice_id = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.shard


class ViewerBucket(models.Model):
    """One of the few rows in which direct mode remembers who has viewed lately."""

    number = models.PositiveSmallIntegerField(primary_key=True)
    viewers = models.BinaryField(default=b"")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"bucket {self.number}"
