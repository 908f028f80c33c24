"""What can be done with a local account. Bad input raises Django's ValidationError, by field."""

from django.conf import settings
from django.contrib import auth
from django.contrib.admin.models import LogEntry
from django.contrib.auth import password_validation
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _

from users import tokens
from users.errors import AccountInLog, RegistrationClosed, WrongCredentials
from users.models import MAX_PASSWORD_LENGTH, Token, User, revoke_tokens


def register(*, username: str, password: str, **profile: str) -> User:
    """Make an account, or raise RegistrationClosed."""
    if not settings.OPEN_REGISTRATION:
        raise RegistrationClosed
    user = User(username=User.normalize_username(username), **profile)
    user.full_clean(exclude=["password"], validate_unique=False)
    _set_password(user, password, field="password")
    _save(user)
    return user


def sign_in(request: HttpRequest, *, username: str, password: str) -> tuple[str, Token]:
    """Give a new token's secret and row, or raise WrongCredentials."""
    seen = auth.authenticate(request, username=User.normalize_username(username), password=password)
    if seen is None:
        raise WrongCredentials
    with transaction.atomic():
        # Hashing took a while. No token may outlive a change that was made meanwhile.
        user = User.objects.select_for_update().filter(pk=seen.pk, is_active=True).first()
        if not user or (user.password != seen.password and not user.check_password(password)):
            raise WrongCredentials
        auth.user_logged_in.send(User, request=request, user=user)
        secret, token = tokens.issue(user)
    token.user = user
    return secret, token


def sign_out(digest: str) -> None:
    revoke_tokens([digest])


def update_profile(user: User, *, current_password: str = "", **profile: str) -> None:
    """A new email address takes the password, since whoever sets the address can reset it."""
    if profile.get("email", user.email) != user.email:
        _check_password(user, current_password)
    for name, value in profile.items():
        setattr(user, name, User.normalize_username(value) if name == "username" else value)
    untouched = {field.name for field in User._meta.fields} - profile.keys()
    user.full_clean(exclude=untouched, validate_unique=False)
    _save(user, update_fields=list(profile))


def change_password(user: User, *, current_password: str, new_password: str) -> None:
    """Set a new password, which ends all of the user's tokens and sessions."""
    _check_password(user, current_password)
    _set_password(user, new_password, field="new_password")
    user.save(update_fields=["password"])


def delete_account(user: User) -> None:
    """Delete one's own account, or raise AccountInLog: its entries in the log would go with it."""
    if LogEntry.objects.filter(user=user).exists():
        raise AccountInLog
    user.delete()


def _check_password(user: User, password: str) -> None:
    if not password:
        raise ValidationError({"current_password": _("This change needs your password.")})
    if not user.check_password(password):
        raise ValidationError({"current_password": _("The password is wrong.")})


def _set_password(user: User, password: str, *, field: str) -> None:
    if len(password) > MAX_PASSWORD_LENGTH:
        message = _("A password has at most %d characters.") % MAX_PASSWORD_LENGTH
        raise ValidationError({field: message})
    try:
        password_validation.validate_password(password, user)
    except ValidationError as error:
        raise ValidationError({field: error}) from None
    user.set_password(password)


def _save(user: User, update_fields: list[str] | None = None) -> None:
    """Let the unique index tell whether the username is taken, since only it cannot race."""
    try:
        with transaction.atomic():
            user.save(update_fields=update_fields)
    except IntegrityError:
        raise ValidationError({"username": user.unique_error_message(User, ["username"])}) from None
