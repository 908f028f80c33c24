"""Signing in, up and out."""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse

from users.errors import RegistrationClosed
from users.forms import SignInForm, SignUpForm, answers_429


def _entrance(form: type, template: str) -> Callable[..., HttpResponse]:
    return answers_429(LoginView.as_view(form_class=form, template_name=template))


sign_in = _entrance(SignInForm, "pages/sign_in.html")
sign_out = LogoutView.as_view()
_sign_up = _entrance(SignUpForm, "pages/sign_up.html")


def sign_up(request: HttpRequest) -> HttpResponse:
    if not settings.OPEN_REGISTRATION:
        raise RegistrationClosed
    return _sign_up(request)
