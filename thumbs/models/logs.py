"""What the sync and the nightly job did."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from thumbs.models.base import exact


class SliceLog(models.Model):
    """A slice that was applied lately."""

    shard = models.PositiveSmallIntegerField(_("shard"))
    slice_id = exact(_("slice"), 64)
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
