"""Guests, and merges of one liker into another."""

from django.db import models
from django.utils import timezone

from thumbs.models.base import exact


class Guest(models.Model):
    """A visitor with a token, of which only the SHA-256 is kept. See `thumbs.values.guests`."""

    digest = exact(None, 64, unique=True)
    # The day of the token's last use. None once it was found idle, but with likes to keep.
    used_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    merged_into = exact(None, 64, db_default="", default="")  # If so, its token works no more.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"guest {self.pk}"


class Merge(models.Model):
    """A request to give one user's or guest's likes to another. It stays until they have moved."""

    source = exact(None, 64, db_index=True)
    target = exact(None, 64, db_index=True)
    # Once a guest's likes have moved: when to look for any that were still under way.
    last_look_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"user {self.source} into {self.target}"
