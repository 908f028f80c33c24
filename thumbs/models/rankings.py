"""What rankings are read from."""

from django.db import models

from thumbs.db.indexes import TopIndex
from thumbs.models.base import ItemRow, any_id, exact


class DailyCount(ItemRow):
    """The likes that an item got on a day in TIME_ZONE and that still stand."""

    pk = models.CompositePrimaryKey("item_type", "item_id", "day")
    day = models.DateField()
    count = models.BigIntegerField()
    score = models.BigIntegerField(db_default=0)

    class Meta:
        default_permissions = ()
        indexes = [
            TopIndex(fields=["item_type", "day", "-count", "item_id"], name="dailycount_top"),
        ]

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id} {self.day}"


class Week(models.Model):
    """A type's likes in the 7 days that end with `day`. See `thumbs.sync.weeks`."""

    DAYS = 7

    pk = models.CompositePrimaryKey("item_type", "day")
    item_type = exact(None, 32)
    day = models.DateField()
    changes = models.BigIntegerField()  # To its daily counts, ever. It has no more of them.
    leaders = models.IntegerField(null=True)  # How many it has. None while it is quiet.
    # Its leaders are the items that rank no lower than this. With 0, all that have a like.
    cutoff_count = models.BigIntegerField(db_default=0)
    cutoff_id = any_id(db_default="")
    last_day_likes = models.BigIntegerField(db_default=0)  # See `thumbs.sync.days`.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.item_type} {self.day}"


class WeekLeader(ItemRow):
    """One of the most liked items of a busy week, with the sum of its daily counts."""

    pk = models.CompositePrimaryKey("item_type", "item_id", "day")
    day = models.DateField()
    count = models.BigIntegerField()

    class Meta:
        default_permissions = ()
        indexes = [
            TopIndex(fields=["item_type", "day", "-count", "item_id"], name="weekleader_top"),
        ]

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id} {self.day}"


class UnrankedChange(ItemRow):
    """A daily count that a direct write changed, and that the weeks have yet to take in."""

    day = models.DateField()
    likes = models.IntegerField()  # Negative for those that went.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id} {self.day}"
