"""The state of the sync, and the work that waits for it."""

from django.db import models
from django.utils import timezone

from thumbs.models.base import ItemRow, any_id, exact


class SyncCursor(models.Model):
    """How far a shard has been applied. Its row lock is the sync's only mutual exclusion."""

    shard = models.PositiveSmallIntegerField(primary_key=True)
    shard_count = models.PositiveSmallIntegerField()
    slice_id = exact(None, 64, default="")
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


class Deletion(models.Model):
    """A deleted item or user whose likes in one shard the sync has yet to remove."""

    shard = models.PositiveSmallIntegerField(db_index=True)
    item_type = exact(None, 32, default="")
    item_id = any_id(default="")
    user_id = exact(None, 64, default="")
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

    user_id = exact(None, 64)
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
