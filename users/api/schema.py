"""OpenAPI: how callers authenticate."""

from typing import Any

from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension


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
