"""Accounts, and the credentials that act for them."""

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class User(AbstractUser):
    # The host system's id for a user that it acts for. Local accounts have none.
    external_id = models.CharField(
        _("external id"),
        max_length=64,
        db_collation="ascii_bin",
        unique=True,
        null=True,
        editable=False,
    )


class Token(models.Model):
    """A signed-in client. Only the SHA-256 of its secret is kept."""

    digest = models.CharField(max_length=64, db_collation="ascii_bin", primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.digest[:8]
