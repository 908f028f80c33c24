"""Who may call what."""

from django.utils.translation import gettext_lazy as _
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView


class IsAccount(BasePermission):
    """A signed-in local account. A host's users may like things, and nothing more."""

    code = "account_required"
    message = _("Only a local account may do this, not a service key or a host's user.")

    def has_permission(self, request: Request, view: APIView) -> bool:
        return request.user.is_authenticated and not getattr(request.auth, "from_host", False)


class IsAccountOrReadOnly(IsAccount):
    def has_permission(self, request: Request, view: APIView) -> bool:
        return request.method in SAFE_METHODS or super().has_permission(request, view)


class IsService(BasePermission):
    code = "service_key_required"
    message = _("Only a service key may do this.")

    def has_permission(self, request: Request, view: APIView) -> bool:
        return getattr(request.auth, "is_service", False)
