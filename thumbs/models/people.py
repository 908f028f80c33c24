"""Those who like without an account."""

from django.db import models
from django.utils import timezone

from thumbs.models.base import exact


class Guest(models.Model):
    """A visitor with a token, of which only the SHA-256 is kept. See `thumbs.values.guests`."""

    digest = exact(None, 64, unique=True)
    # The day of the token's last use. None once it was found idle, but with likes to keep.
    used_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    retired = models.BooleanField(db_default=False, default=False)  # Its token works no more.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"guest {self.pk}"
