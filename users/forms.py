"""The forms that check or hash a password, for Django's own views."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import forms as auth
from django.contrib.auth import password_validation
from django.forms.utils import ErrorDict
from django.http import HttpRequest
from django.http.request import split_domain_port
from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _
from django.views.generic.edit import FormMixin

from thumbs.conf import conf
from thumbs.errors import RateLimited
from users import services
from users.attempts import count_attempt
from users.errors import RegistrationClosed
from users.models import MAX_PASSWORD_LENGTH, User

_RULES = lazy(lambda: " ".join(password_validation.password_validators_help_texts()), str)()
_READERS_MACHINE = frozenset({"localhost", "127.0.0.1", "[::1]"})
_EMAIL_HELP = _("Optional. Without it, you cannot reset a forgotten password.")


class LimitedForm(forms.Form):
    """A form that counts against LOGIN_RATE. Past the limit it checks nothing, and is invalid."""

    request: Any
    retry_after: int | None = None

    def full_clean(self) -> None:
        try:
            if self.is_bound:
                count_attempt(self.request)
        except RateLimited as error:
            self.retry_after = error.retry_after
            self._errors, self.cleaned_data = ErrorDict(), {}
            self.add_error(None, forms.ValidationError(str(error), error.code))
        else:
            super().full_clean()


def answers_429(view: Callable[..., Any]) -> Callable[..., Any]:
    """Make a view's TemplateResponse a 429 with Retry-After when its `form` met the limit."""

    @wraps(view)
    def limited(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        response = view(request, *args, **kwargs)
        form = getattr(response, "context_data", {}).get("form")
        if isinstance(form, LimitedForm) and form.retry_after is not None:
            response.status_code = RateLimited.status
            response["Retry-After"] = str(form.retry_after)
        return response

    return limited


class LimitedView(FormMixin):
    """For a view whose form is a LimitedForm."""

    request: HttpRequest

    @classmethod
    def as_view(cls, **options: Any) -> Callable[..., Any]:
        return answers_429(super().as_view(**options))  # type: ignore[misc]

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.request = self.request
        return form


def _password(label: Any, autocomplete: str = "new-password", **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(
        label=label, strip=False, max_length=MAX_PASSWORD_LENGTH, widget=widget, **options
    )


class SignInForm(LimitedForm, auth.AuthenticationForm):
    pass


class AdminSignInForm(LimitedForm, AdminAuthenticationForm):
    pass


class SignUpForm(LimitedForm, auth.SetPasswordMixin):
    """Makes the account as it validates, since only the insert can tell that a name is free.

    Once the form is valid, `get_user()` gives the new user.
    """

    username = auth.UsernameField(
        label=_("Username"),
        max_length=150,
        help_text=_("Letters, digits and the signs @ . + - _"),
        widget=forms.TextInput(attrs={"autofocus": True}),
    )
    email = forms.EmailField(
        label=_("Email"),
        required=False,
        help_text=_EMAIL_HELP,
        widget=forms.EmailInput({"autocomplete": "email"}),
    )
    password1 = _password(_("Password"), help_text=_RULES)
    password2 = _password(_("Password again"))

    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.request = request

    def clean(self) -> None:
        self.validate_passwords()
        if self.errors:
            return
        data = self.cleaned_data
        try:
            self._user = services.register(
                username=data["username"], email=data["email"], password=data["password1"]
            )
        except RegistrationClosed as error:
            raise forms.ValidationError(str(error), error.code) from None
        except forms.ValidationError as error:
            for name, errors in error.error_dict.items():
                self.add_error("password1" if name == "password" else name, errors)

    def get_user(self) -> User:
        return self._user


class ResetForm(LimitedForm, auth.PasswordResetForm):
    def save(self, *args: Any, **options: Any) -> None:
        if settings.SESSION_COOKIE_SECURE:  # Even if the request came without it, or seems to.
            options["use_https"] = True
        options.update(domain_override=_own_address(options["request"]))
        super().save(*args, **options)


def _own_address(request: HttpRequest) -> str:
    """Give the request's host with a port that is ours. ALLOWED_HOSTS vouches only for the name."""
    address = request.get_host()
    name, port = split_domain_port(address)
    if not port or address in {urlsplit(each).netloc for each in settings.CSRF_TRUSTED_ORIGINS}:
        return address
    if not conf().num_proxies:
        return f"{name}:{request.META['SERVER_PORT']}"
    return address if name in _READERS_MACHINE else name


class NewPasswordForm(LimitedForm, auth.SetPasswordForm):
    new_password1 = _password(_("New password"), help_text=_RULES)
    new_password2 = _password(_("New password again"))

    def save(self, commit: bool = True) -> Any:
        user = super().save(commit=False)
        user.save(update_fields=["password"])  # A whole save could undo a deactivation.
        return user


class ChangePasswordForm(NewPasswordForm, auth.PasswordChangeForm):
    pass


class EmailForm(LimitedForm, forms.ModelForm):
    """It asks for the password, since whoever sets the address can reset it."""

    password = _password(_("Password"), "current-password")

    class Meta:
        model = User
        fields = ["email"]
        labels = {"email": _("Email")}
        help_texts = {"email": _EMAIL_HELP}

    def clean_password(self) -> None:
        if not self.instance.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(_("The password is wrong."))

    def save(self, commit: bool = True) -> Any:
        self.instance.save(update_fields=["email"])
        return self.instance
