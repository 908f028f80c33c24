"""The base of every API view: JSON only, problem documents, rate limits and no caching."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from rest_framework import exceptions
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from thumbs.access import admission, limits
from thumbs.api.codec import JsonParser, JsonRenderer
from thumbs.api.guests import GuestAuthentication, token_in, without_sign_in
from thumbs.api.problems import problem_for
from thumbs.api.session import keep_cookie
from thumbs.errors import GuestsNotAllowed
from thumbs.models import Thumb
from thumbs.registry import allows_guests, get_type

if TYPE_CHECKING:
    from rest_framework.views import AsView, GenericView

_PARSERS = (JsonParser(),)
_NEGOTIATOR = DefaultContentNegotiation()
_RENDERER = JsonRenderer()


class ApiView(APIView):
    """An APIView without content negotiation or versions. List it first in a view's bases.

    The project's default authentication, permission and throttle classes apply.
    """

    parser_classes = [JsonParser]
    renderer_classes = [JsonRenderer]
    filter_backends: Any = ()
    queryset: Any = Thumb.objects.none()  # For a project whose default is DjangoModelPermissions.
    limits_writes = True  # Whether they count against THUMBS_USER_RATE and THUMBS_IP_RATE.
    knows_guests = True  # Whether a guest's token is looked at.
    proves_claims = False  # True for likes and states: see OperationView.
    _is_guest = False
    format_kwarg = None

    @classmethod
    def as_view(cls, **initkwargs: Any) -> "AsView[GenericView]":
        # ATOMIC_REQUESTS would cost each like two trips to MySQL.
        return transaction.non_atomic_requests(super().as_view(**initkwargs))

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            response = self.respond(request, kwargs)
        except Exception as error:
            response = self.answer_error(error)
        if isinstance(response, Response):
            response.accepted_renderer = _RENDERER
            response.accepted_media_type = _RENDERER.media_type
            response.renderer_context = {"view": self, "request": self.request}  # type: ignore[attr-defined]
            response.render()
        response["Cache-Control"] = "no-store"  # Nearly every answer depends on who asks.
        keep_cookie(request)
        return response

    def respond(self, request: HttpRequest, arguments: dict[str, Any]) -> HttpResponseBase:
        return self.handle(request, arguments)

    def handle(self, http_request: HttpRequest, arguments: dict[str, Any]) -> Any:
        """Check the request as DRF does, and give what its method's handler gives."""
        self.http_request, self.args, self.kwargs = http_request, (), arguments
        self.request = request = Request(
            http_request, _PARSERS, self._authenticators(), _NEGOTIATOR, {"view": self}
        )
        try:
            self.initial(request)
            method = http_request.method or ""
            name = "get" if method == "HEAD" else method.lower()
            handler = getattr(self, name, None) if name in self.http_method_names else None
            if handler is None:
                raise exceptions.MethodNotAllowed(method)
            return handler(request, **arguments)
        finally:
            request.parser_context = {}  # With no cycle, all this is freed while it is still hot.

    def _authenticators(self) -> Sequence[Any]:
        """A guest's token needs no class in the project's settings, and reaches none of them."""
        header = self.http_request.META.get("HTTP_AUTHORIZATION", "")
        if (found := token_in(header)) and self.knows_guests:
            self._is_guest = True
            return (GuestAuthentication(found[1]),)
        return self.get_authenticators()

    def check_permissions(self, request: Request) -> None:
        """Likes and states of a type that allows guests need no account. Guests like no other."""
        permissions = self.get_permissions()
        if self.proves_claims:
            if allows_guests(name := self.kwargs.get("type", "")):
                permissions = without_sign_in(permissions)
            elif self._is_guest and self.http_request.method not in SAFE_METHODS:
                get_type(name)
                raise GuestsNotAllowed
        for each in permissions:
            if not each.has_permission(request, self):
                self.permission_denied(
                    request, getattr(each, "message", None), getattr(each, "code", None)
                )

    def permission_denied(self, request: Request, *args: Any, **kwargs: Any) -> NoReturn:
        if self._is_guest:
            raise GuestsNotAllowed
        super().permission_denied(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.perform_authentication(request)
        if self.limits_writes and self.http_request.method not in SAFE_METHODS:
            user = getattr(request.user, "pk", None)
            admission.admit(limits.on_writes(user and str(user), self.address()))
        self.check_permissions(request)
        if self.throttle_classes:
            self.check_throttles(request)

    def address(self) -> str | None:
        """Give the address that the request counts against, which a host's server has none of."""
        if getattr(self.request.auth, "is_service", False):
            return None
        return limits.client_address(self.http_request.META)

    def answer_error(self, error: Exception) -> HttpResponseBase:
        response = problem_for(error)
        if response is None:
            raise error
        if response.status_code == 401:
            scheme = not self._is_guest and self.get_authenticate_header(self.request)
            response["WWW-Authenticate"] = scheme or "Bearer"
        elif response.status_code == 405:
            response["Allow"] = ", ".join(self.allowed_methods)
        return response
