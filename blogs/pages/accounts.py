"""Signing in, up and out, and passwords. The views are Django's own."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.mixins import LoginRequiredMixin
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.urls import reverse_lazy
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _
from django.views.generic import UpdateView

from users import forms
from users.errors import RegistrationClosed


class SignIn(forms.LimitedView, auth.LoginView):
    form_class = forms.SignInForm
    template_name = "pages/sign_in.html"


class SignUp(forms.LimitedView, auth.LoginView):
    form_class: Any = forms.SignUpForm
    template_name = "pages/sign_up.html"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if not settings.OPEN_REGISTRATION:
            raise RegistrationClosed
        return super().dispatch(request, *args, **kwargs)


class SignOut(auth.LogoutView):
    http_method_names = ["get", "post"]  # A GET only asks.
    template_name = "pages/sign_out.html"


class AccountPage(forms.LimitedView, SuccessMessageMixin):
    template_name: Any = "pages/account.html"
    success_url: Any = reverse_lazy("pages:home")


class ChangeEmail(LoginRequiredMixin, AccountPage, UpdateView):
    form_class = forms.EmailForm
    extra_context = {"title": _("Change email")}
    success_message = _("Your email address was changed.")

    def get_object(self, queryset: Any = None) -> Any:
        return self.request.user


class ChangePassword(AccountPage, auth.PasswordChangeView):
    form_class = forms.ChangePasswordForm
    title = _("Change password")
    success_message = _("Your password was changed. You are signed out everywhere else.")


class ResetPassword(AccountPage, auth.PasswordResetView):
    form_class = forms.ResetForm
    template_name = "pages/reset.html"
    email_template_name = "pages/reset_email.txt"
    success_url = reverse_lazy("pages:sign-in")

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        text = _("If an account has that address, a link to reset its password was sent.")
        messages.success(self.request, text, self.request.path)  # site.js drops that draft.
        return response

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        only_prints = settings.EMAIL_BACKEND.endswith(".console.EmailBackend")
        return super().get_context_data(only_prints=only_prints, **kwargs)


class NewPassword(AccountPage, auth.PasswordResetConfirmView):
    """The link names the user and the token in its query, since logs hold paths."""

    form_class = forms.NewPasswordForm
    title = _("Choose a new password")
    success_message = ChangePassword.success_message
    post_reset_login = True

    def get_user(self, uidb64: str) -> Any:
        """Django mails no link to a deactivated user, but honours one that it mailed before."""
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        user, token = request.GET.get("user", ""), request.GET.get("token", self.reset_url_token)
        response: Any = super().dispatch(request, uidb64=user, token=token)
        if "token" in request.GET and "Location" in response:  # It is now in the session.
            response["Location"] += f"?{urlencode({'user': user})}"
        return response
