"""Accounts, and the credentials that act for them."""

from collections.abc import Collection
from typing import Any, ClassVar

from django.contrib.auth import hashers
from django.contrib.auth import models as auth
from django.db import models, transaction
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from thumbs.access import tickets
from thumbs.db.fields import ExactField
from thumbs.values.batches import batched
from users.fields import UsernameField

MAX_PASSWORD_LENGTH = 1024
# Starts a host's user's username and ticket name. A local username cannot hold a colon.
EXTERNAL = "ext:"

_STANDING = frozenset({"password", "is_active"})  # The fields that credentials rest on.


class UserQuerySet(models.QuerySet["User"]):
    def update(self, **values: Any) -> int:
        """Update, and sign out those who got a new password or are now deactivated."""
        if _STANDING.isdisjoint(values):
            return super().update(**values)
        with transaction.atomic():
            pks = list(self.values_list("pk", flat=True))
            updated = 0
            for batch in batched(pks, 1000):
                users = User._base_manager.filter(pk__in=batch)
                updated += users.update(**values)
                _sign_out(users if "password" in values else users.filter(is_active=False))
            return updated


class UserManager(auth.UserManager["User"]):
    def get_queryset(self) -> UserQuerySet:
        return UserQuerySet(self.model, using=self._db)


class User(auth.AbstractUser):
    """A local account, or a user of the host system.

    A new password, deactivation and deletion sign the user out everywhere, by whatever route the
    ORM takes. If Redis cannot be told, they raise Unavailable and change nothing.
    """

    username = UsernameField(
        _("username"),
        max_length=150,
        unique=True,
        help_text=_("Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only."),
        validators=[auth.AbstractUser.username_validator],
        error_messages={"unique": _("A user with that username already exists.")},
    )
    # The host system's id for a user that it acts for. Local accounts have none.
    external_id = ExactField(
        _("external id"),
        max_length=64,
        unique=True,
        null=True,
        editable=False,
    )

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        verbose_name = _("user")
        verbose_name_plural = _("users")
        indexes = [  # For the admin's search and filters.
            models.Index(fields=["email"], name="user_email"),
            models.Index(fields=["is_active"], name="user_active"),
            models.Index(fields=["is_staff"], name="user_staff"),
        ]

    def save(self, **options: Any) -> None:
        fields = options.get("update_fields")
        if self._state.adding or (fields is not None and _STANDING.isdisjoint(fields)):
            super().save(**options)
            return
        with transaction.atomic():
            row = User._base_manager.filter(pk=self.pk)
            before = row.select_for_update().values(*_STANDING).first()
            super().save(**options)
            if before and not row.filter(**before).exists():
                _sign_out(row)

    def check_password(self, raw_password: str | None) -> bool:
        """Check a password. Upgrading its hash signs nobody out, and undoes no newer password."""

        def upgrade(raw_password: str) -> None:
            stronger = hashers.make_password(raw_password)
            row = User._base_manager.filter(pk=self.pk, password=self.password)
            if row.update(password=stronger):
                self.password = stronger

        return not self.external_id and hashers.check_password(raw_password, self.password, upgrade)


class Token(models.Model):
    """A signed-in client. Only the SHA-256 of its secret is kept."""

    digest = ExactField(max_length=64, primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.digest[:8]


class ServiceKey(models.Model):
    """What a host system's server calls with. Only the SHA-256 of its secret is kept."""

    name = models.CharField(_("name"), max_length=100, help_text=_("Who or what will use the key."))
    digest = ExactField(max_length=64, unique=True, editable=False)
    prefix = models.CharField(_("starts with"), max_length=10, editable=False)
    created_at = models.DateTimeField(_("created at"), default=timezone.now, editable=False)
    revoked_at = models.DateTimeField(_("revoked at"), null=True, editable=False)

    class Meta:
        verbose_name = _("service key")
        verbose_name_plural = _("service keys")

    def __str__(self) -> str:
        return self.name


class Submission(models.Model):
    """A form that was sent lately, with its answer. See `thumbsite.resending`."""

    key = models.CharField(max_length=64, primary_key=True)
    location = models.TextField()  # Empty while the form is being handled.
    cookies = models.JSONField(default=list)
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key[:8]


def revoke_tokens(digests: Collection[str]) -> None:
    """Stop tokens at once on every process, or raise Unavailable and leave them all standing."""
    with transaction.atomic():
        Token.objects.filter(pk__in=digests).delete()
        tickets.revoke(digests)


def _sign_out(users: models.QuerySet[User]) -> None:
    # The lock makes a login that is under way finish first, or see the change.
    external_ids = dict(users.select_for_update().values_list("pk", "external_id"))
    revoke_tokens(list(Token.objects.filter(user__in=external_ids).values_list("pk", flat=True)))
    tickets.revoke([EXTERNAL + each for each in external_ids.values() if each])


@receiver(pre_delete, sender=User)
def _user_deleted(*, instance: User, **_: Any) -> None:
    _sign_out(User._base_manager.filter(pk=instance.pk))


@receiver(pre_delete, sender=ServiceKey)
def _key_deleted(*, instance: ServiceKey, **_: Any) -> None:
    tickets.revoke([instance.digest])
