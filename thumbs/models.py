"""The record: likes, their counts, and the state of the sync that writes them."""

from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from thumbs.db.fields import ExactField
from thumbs.db.indexes import TopIndex


def _name(verbose_name: Any, max_length: int, **options: Any) -> "models.CharField[str, str]":
    return ExactField(verbose_name, max_length=max_length, **options)


class ItemRow(models.Model):
    item_type = _name(_("type"), 32)
    item_id = _name(_("item"), 64)

    class Meta:
        abstract = True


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

    class Meta:
        verbose_name = _("thumb")
        verbose_name_plural = _("thumbs")
        constraints = [
            models.UniqueConstraint(fields=["item_type", "item_id", "user"], name="thumb_once"),
        ]
        indexes = [
            models.Index(fields=["item_type", "item_id", "liked_at", "user"], name="thumb_likers"),
            models.Index(fields=["user", "item_type", "liked_at", "item_id"], name="thumb_history"),
            models.Index(fields=["liked_at"], name="thumb_recent"),
        ]

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id}:{self.user_id}"


class Unlike(ItemRow):
    """When a user last took a like back. An import leaves out any like that is older."""

    pk = models.CompositePrimaryKey("user_id", "item_type", "item_id")
    user_id = _name(None, 64)
    unliked_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id}:{self.user_id}"


class ThumbCount(ItemRow):
    """The stored number of likes of an item."""

    pk = models.CompositePrimaryKey("item_type", "item_id")
    count = models.BigIntegerField()

    class Meta:
        default_permissions = ()
        indexes = [TopIndex(fields=["item_type", "-count", "item_id"], name="thumbcount_top")]

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id}"


class DailyCount(ItemRow):
    """The likes that an item got on a day in TIME_ZONE and that still stand."""

    pk = models.CompositePrimaryKey("item_type", "item_id", "day")
    day = models.DateField()
    count = models.BigIntegerField()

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
    item_type = _name(None, 32)
    day = models.DateField()
    changes = models.BigIntegerField()  # To its daily counts, ever. It has no more of them.
    leaders = models.IntegerField(null=True)  # How many it has. None while it is quiet.
    # Its leaders are the items that rank no lower than this. With 0, all that have a like.
    cutoff_count = models.BigIntegerField(db_default=0)
    cutoff_id = _name(None, 64, db_default="")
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


class SyncCursor(models.Model):
    """How far a shard has been applied. Its row lock is the sync's only mutual exclusion."""

    shard = models.PositiveSmallIntegerField(primary_key=True)
    shard_count = models.PositiveSmallIntegerField()
    slice_id = _name(None, 64, default="")
    position = models.PositiveBigIntegerField(default=0)
    done = models.BooleanField(default=True)
    # Whether MySQL holds just what the slice's records say, so that release need not ask.
    verbatim = models.BooleanField(default=True)
    latest_seal = models.BigIntegerField(default=0)  # A stamp: microseconds since 1970.
    stored_until = models.DateTimeField(null=True)  # No earlier change is left in Redis.
    last_run_at = models.DateTimeField(null=True)
    advanced_at = models.DateTimeField(auto_now=True, null=True)
    changes_stored = models.PositiveBigIntegerField(default=0)  # Records applied, ever.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"shard {self.shard}"


class Latch(models.Model):
    """One of the rows that writes lock in direct mode. See `thumbs.db.latches`."""

    number = models.PositiveSmallIntegerField(primary_key=True)
    direct = models.BooleanField()  # False while the database is in use with Redis.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"latch {self.number}"


class SliceLog(models.Model):
    """A slice that was applied lately."""

    shard = models.PositiveSmallIntegerField(_("shard"))
    slice_id = _name(_("slice"), 64)
    sealed_at = models.DateTimeField(_("sealed at"), db_index=True)
    size = models.PositiveBigIntegerField(_("changes"))
    seconds = models.FloatField(_("seconds from seal to commit"))
    hottest = models.JSONField(_("most changed items"), default=dict)

    class Meta:
        verbose_name = _("slice")
        verbose_name_plural = _("slices")

    def __str__(self) -> str:
        return self.slice_id


class Rebuild(models.Model):
    """A time when a shard's cache was forgotten."""

    class Cause(models.TextChoices):
        WIPED = "wiped", _("Redis was empty")
        MISMATCH = "mismatch", _("Redis or the database went back in time")
        MANUAL = "manual", _("An operator asked for it")

    shard = models.PositiveSmallIntegerField(_("shard"))
    cause = models.CharField(_("cause"), max_length=16, choices=Cause)
    created_at = models.DateTimeField(_("time"), default=timezone.now)
    lost_since = models.DateTimeField(_("changes may be lost since"), null=True)

    class Meta:
        verbose_name = _("rebuild")
        verbose_name_plural = _("rebuilds")

    def __str__(self) -> str:
        return f"shard {self.shard}, {self.cause}"


class Deletion(models.Model):
    """A deleted item or user whose likes in one shard the sync has yet to remove."""

    shard = models.PositiveSmallIntegerField(db_index=True)
    item_type = _name(None, 32, default="")
    item_id = _name(None, 64, default="")
    user_id = _name(None, 64, default="")
    created_at = models.DateTimeField(default=timezone.now)
    # Nobody deleted the item: it vanished, as in a restore, and its id has come round again.
    vanished = models.BooleanField(db_default=False, default=False)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["item_type", "item_id"], name="deletion_item"),
            models.Index(fields=["user_id"], name="deletion_user"),
        ]

    def __str__(self) -> str:
        return f"user {self.user_id}" if self.user_id else f"{self.item_type}:{self.item_id}"


class Removal(models.Model):
    """A request to remove all likes of a user. It stays until the unlikes are stored."""

    user_id = _name(None, 64)
    position = models.JSONField(null=True)  # Of the last stored like that was taken back.
    swept = models.BooleanField(default=False)  # Redis has taken every unlike.
    last_rebuild = models.BigIntegerField()  # A later one may have lost unlikes.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"user {self.user_id}"


class SharedSetting(models.Model):
    """A setting that binds every process that syncs, even one that was started without it."""

    name = models.CharField(max_length=64, primary_key=True)
    value = models.CharField(max_length=64)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name


class StaleMirror(ItemRow):
    """An item whose count was changed by a process that does not know its `count_field`."""

    pk = models.CompositePrimaryKey("item_type", "item_id")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.item_type}:{self.item_id}"


class DeadLetter(models.Model):
    """A change that could never be stored, or events that could never be delivered."""

    class Kind(models.TextChoices):
        CHANGE = "change", pgettext_lazy("dead letter", "Change")
        EVENTS = "events", _("Events")

    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.CHANGE)
    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    record = models.TextField(_("record"))
    cause = models.TextField(_("cause"))

    class Meta:
        verbose_name = _("dead letter")
        verbose_name_plural = _("dead letters")
        indexes = [models.Index(fields=["kind"], name="deadletter_kind")]

    def __str__(self) -> str:
        return self.record[:80]


class CompensationQuerySet(models.QuerySet["Compensation"]):
    def completed(self) -> "CompensationQuerySet":
        """Keep the runs that repaired all that they found."""
        return self.filter(finished_at__isnull=False, dry_run=False)


class Compensation(models.Model):
    """One run of the nightly check, or a request for one."""

    waiting = models.BooleanField(db_default=False, default=False)  # No worker has begun it yet.
    dry_run = models.BooleanField(db_default=False, default=False)
    error = models.CharField(max_length=500, db_default="", default="")  # Why it did not finish.
    started_at = models.DateTimeField(_("started at"), default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(_("finished at"), null=True)
    checked = models.PositiveBigIntegerField(_("items checked"), default=0)
    repaired = models.PositiveBigIntegerField(_("repaired"), default=0)
    examples = models.JSONField(_("first repairs"), default=list)
    held = models.JSONField(_("not deleted"), default=list)

    objects = CompensationQuerySet.as_manager()

    class Meta:
        verbose_name = _("compensation")
        verbose_name_plural = _("compensations")

    def __str__(self) -> str:
        return self.started_at.isoformat(timespec="seconds")


class EventBatch(models.Model):
    """The outbox: events that were committed with their changes, on their way to a destination."""

    destination = models.CharField(max_length=16)
    payload = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    last_behind = models.BigIntegerField(null=True)  # The queue's end when this one first failed.

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["destination", "id"], name="eventbatch_queue")]

    def __str__(self) -> str:
        return f"{self.destination} {self.pk}"


class Alert(models.Model):
    """When the admins were last mailed about a kind of problem."""

    problem = models.CharField(max_length=32, primary_key=True)
    sent_at = models.DateTimeField()  # 1970 once the pause after that mail is over.
    last_id = models.PositiveBigIntegerField(default=0)  # Of the rows that mails have told of.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.problem
