"""Local accounts: registering, logging in and out, and the profile."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from thumbs.access.credentials import Claim
from thumbs.api.base import ApiView
from users import services
from users.api.permissions import IsAccount
from users.api.serializers import (
    LoginSerializer,
    PasswordChangeSerializer,
    ProfileChangeSerializer,
    ProfileSerializer,
    RegistrationSerializer,
    TokenSerializer,
)
from users.attempts import count_attempt


class AccountView(ApiView):
    permission_classes = [IsAccount]

    @property
    def user(self) -> Any:
        return self.request.user

    def read(self, shape: type[serializers.Serializer[Any]], *, partial: bool = False) -> Any:
        serializer = shape(data=self.request.data, partial=partial)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def answer_error(self, error: Exception) -> HttpResponseBase:
        if isinstance(error, ValidationError):
            error = exceptions.ValidationError(serializers.as_serializer_error(error))
        return super().answer_error(error)


class EntranceView(AccountView):
    """Ignores `Authorization`, so that a client with a stale token can still get a new one."""

    limits_writes = False
    authentication_classes = []
    permission_classes = []


class UsersView(EntranceView):
    @extend_schema(
        operation_id="register",
        request=RegistrationSerializer,
        responses={201: ProfileSerializer},
    )
    def post(self, request: Request) -> Response:
        """Make an account. 403 if registration is closed."""
        count_attempt(self.http_request)
        user = services.register(**self.read(RegistrationSerializer))
        return Response(ProfileSerializer(user).data, 201)


class TokensView(EntranceView):
    @extend_schema(operation_id="log_in", request=LoginSerializer, responses={201: TokenSerializer})
    def post(self, request: Request) -> Response:
        """Log in. The token is shown only this once."""
        count_attempt(self.http_request)
        secret, token = services.sign_in(self.http_request, **self.read(LoginSerializer))
        issued = {"token": secret, "expires_at": token.expires_at, "user": token.user}
        return Response(TokenSerializer(issued).data, 201)


class CurrentTokenView(AccountView):
    """Not limited, or whoever stole a token could keep it alive by using up the user's limit."""

    limits_writes = False

    @extend_schema(operation_id="log_out", responses={204: None})
    def delete(self, request: Request) -> Response:
        """Log out. The token stops working at once."""
        if not isinstance(request.auth, Claim):
            raise exceptions.NotFound(_("This request was made with a session, not a token."))
        services.sign_out(request.auth.tickets[0].name)
        return Response(status=204)


class ProfileView(AccountView):
    @extend_schema(operation_id="profile", responses=ProfileSerializer)
    def get(self, request: Request) -> Response:
        """Get the caller's profile."""
        return Response(ProfileSerializer(self.user).data)

    @extend_schema(
        operation_id="update_profile", request=ProfileChangeSerializer, responses=ProfileSerializer
    )
    def patch(self, request: Request) -> Response:
        """Change the username, e-mail address or name. Other fields are ignored."""
        changes = self.read(ProfileChangeSerializer, partial=True)
        if "current_password" in changes:
            count_attempt(self.http_request)
        services.update_profile(self.user, **changes)
        return self.get(request)

    @extend_schema(operation_id="delete_account", responses={204: None})
    def delete(self, request: Request) -> Response:
        """Delete the account, with its likes and all that it wrote. 403 if it acted as staff."""
        services.delete_account(self.user)
        return Response(status=204)


class PasswordView(AccountView):
    limits_writes = False

    @extend_schema(
        operation_id="change_password", request=PasswordChangeSerializer, responses={204: None}
    )
    def put(self, request: Request) -> Response:
        """Change the password. Every token and session ends, this one too."""
        count_attempt(self.http_request)
        services.change_password(self.user, **self.read(PasswordChangeSerializer))
        return Response(status=204)
