"""Signing in and signing up on pages. Each form suits Django's LoginView."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth import password_validation
from django.contrib.auth.forms import AuthenticationForm, UsernameField
from django.forms.utils import ErrorDict
from django.http import HttpRequest
from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _

from thumbs.errors import RateLimited
from users import services
from users.attempts import count_attempt
from users.errors import RegistrationClosed
from users.models import User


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


class SignInForm(LimitedForm, AuthenticationForm):
    pass


class AdminSignInForm(LimitedForm, AdminAuthenticationForm):
    pass


class SignUpForm(LimitedForm):
    """Makes the account as it validates, since only the insert can tell that a name is free.

    Once the form is valid, `get_user()` gives the new user.
    """

    username = UsernameField(
        label=_("Username"),
        max_length=150,
        help_text=_("Letters, digits and the signs @ . + - _"),
        widget=forms.TextInput(attrs={"autofocus": True}),
    )
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        help_text=lazy(
            lambda: " ".join(password_validation.password_validators_help_texts()), str
        )(),
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )

    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.request = request

    def clean(self) -> None:
        if not self.errors:
            try:
                self._user = services.register(**self.cleaned_data)
            except RegistrationClosed as error:
                raise forms.ValidationError(str(error), error.code) from None

    def get_user(self) -> User:
        return self._user
