"""OpenAPI: how callers authenticate."""

from typing import Any

from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

from users.api.permissions import IsAccount, IsAccountOrReadOnly, IsService

_ACTS_FOR = OpenApiParameter(
    "Thumbs-User",
    location=OpenApiParameter.HEADER,
    description="With a service key, the host's id for the user to act for.",
)


class Schema(AutoSchema):
    """Adds `Thumbs-User` to the operations that a host's user may call."""

    def get_override_parameters(self) -> list[Any]:
        barring = {IsAccount, IsService, *(() if self.method == "GET" else [IsAccountOrReadOnly])}
        admits = self.view.authentication_classes and barring.isdisjoint(
            self.view.permission_classes
        )
        return [_ACTS_FOR] if admits else []


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "users.authentication.BearerAuthentication"
    name = "bearer"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {
            "type": "http",
            "scheme": "bearer",
            "description": (
                "A token from `POST /tokens`, a service key, or a JWT signed by the host system. "
                "With a service key, the header `Thumbs-User` names the host's user to act for."
            ),
        }


class CookieScheme(SessionScheme):
    target_class = "users.authentication.SessionAuthentication"
