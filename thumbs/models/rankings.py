"""What rankings are read from."""

from datetime import date

from django.db import models

from thumbs.db.fields import ExactTextField
from thumbs.db.indexes import TopIndex
from thumbs.models.base import ItemRow, exact
from thumbs.values.details import LONGEST_GROUP
from thumbs.values.items import Item
from thumbs.values.rankings import Place, Ranking, Top


class DailyCount(ItemRow):
    """The likes that an item got on a day in TIME_ZONE and that still stand."""

    pk = models.CompositePrimaryKey("item_type", "item_id", "day")
    day = models.DateField()
    count = models.BigIntegerField()
    score = models.BigIntegerField(db_default=0)

    class Meta:
        default_permissions = ()
        indexes = [
            TopIndex(
                fields=["item_type", "day", "-score", "item_id", "count"], name="dailycount_top"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id} {self.day}"


class DayTotal(models.Model):
    """The likes that all of a type's items got on a day. See `thumbs.sync.days`."""

    pk = models.CompositePrimaryKey("item_type", "day")
    item_type = exact(None, 32)
    day = models.DateField()
    likes = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.item_type} {self.day}"


class Board(models.Model):
    """The first places of a ranking that is too large to sum when it is read."""

    SLACK = 200  # It holds this many places more than it must, since any may drop out.

    item_type = exact(None, 32)
    period = exact(None, 8)
    day = models.DateField()
    group = ExactTextField(max_length=LONGEST_GROUP)
    is_draft = models.BooleanField()  # If so, it ranks only the items that changed since it began.
    size = models.IntegerField()  # The places that it must hold.
    places = models.JSONField(default=list)
    is_whole = models.BooleanField(default=True)
    upkeep = models.IntegerField(default=0)  # The changes that it took while it was not current.

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["item_type", "day", "group", "period", "is_draft"], name="board_once"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.item_type} {self.period} {self.day} {self.group}"

    @property
    def ranking(self) -> Ranking:
        return Ranking(self.item_type, self.period, self.day, self.group)

    @property
    def room(self) -> int:
        return self.size + self.SLACK

    @property
    def top(self) -> Top:
        return Top(list(map(Place._make, self.places)), self.is_whole)

    @top.setter
    def top(self, top: Top) -> None:
        self.places, self.is_whole = top


class RankingLock(models.Model):
    """One row, which whoever changes a board or a day's total updates first."""

    id = models.IntegerField(primary_key=True)
    turns = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.turns)


class UnrankedChange(ItemRow):
    """A direct write or a change of group, which the boards have yet to take in."""

    day = models.DateField(null=True)
    likes = models.IntegerField()  # Negative for those that went.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id} {self.day}"

    @property
    def change(self) -> tuple[Item, date | None, int]:
        return Item.of(self.item_type, self.item_id), self.day, self.likes
