"""The base of every API view: JSON only, problem documents, tickets and rate limits."""

from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from rest_framework import exceptions
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from thumbs.access import limits
from thumbs.access.gate import Gate
from thumbs.access.tickets import Ticket
from thumbs.api.codec import JsonParser, JsonRenderer
from thumbs.api.problems import problem_for

if TYPE_CHECKING:
    from rest_framework.views import AsView, GenericView

_PARSERS = (JsonParser(),)
_NEGOTIATOR = DefaultContentNegotiation()
_RENDERER = JsonRenderer()


class ApiView(APIView):
    """An APIView without content negotiation, versions or throttle classes. List it first in bases.

    Every request must pass `self.gate`: its ticket and, for a write, the rate limits. That happens
    before the handler runs, except for the methods in `carries_gate`. Their handlers give the gate
    to a thumbs service or selector, which passes it in its own round trip. They must change nothing
    else; if they leave the gate unpassed, it is passed before their answer goes out.
    """

    parser_classes = [JsonParser]
    renderer_classes = [JsonRenderer]
    throttle_classes = []
    filter_backends: Any = ()
    carries_gate: frozenset[str] = frozenset()
    gate: Gate

    @classmethod
    def as_view(cls, **initkwargs: Any) -> "AsView[GenericView]":
        # ATOMIC_REQUESTS would cost each like two trips to MySQL.
        return transaction.non_atomic_requests(super().as_view(**initkwargs))

    def setup(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        """Leave out the `head` alias: a view in no reference cycle is freed at once."""
        self.request, self.args, self.kwargs = request, args, kwargs  # type: ignore[assignment]

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        method = request.method or ""
        self.format_kwarg = None
        self.request = api_request = Request(
            request, _PARSERS, self.get_authenticators(), _NEGOTIATOR
        )
        try:
            # What `.user` would do, less its costly laziness.
            api_request._authenticate()  # type: ignore[attr-defined]
            self.gate = gate = self.make_gate(api_request, method)
            try:
                if method not in self.carries_gate:
                    gate.pass_if_able()
                self.check_permissions(api_request)
                name = "get" if method == "HEAD" else method.lower()
                handler = getattr(self, name, None) if name in self.http_method_names else None
                if handler is None:
                    raise exceptions.MethodNotAllowed(method)
                response: HttpResponseBase = handler(api_request, *args, **kwargs)
            except exceptions.AuthenticationFailed:
                gate.ticket = None
                raise
            finally:
                if gate.ticket:  # A bad token is 401, whatever else there was to say.
                    gate.ticket.check()
        except Exception as error:
            return self.answer_error(error)
        finally:
            api_request.parser_context = {}  # The request's own cycle.
        if isinstance(response, Response):
            response.accepted_renderer = _RENDERER
            response.accepted_media_type = _RENDERER.media_type
            response.renderer_context = {"view": self, "request": api_request}  # type: ignore[attr-defined]
            response.render()
        return response

    def make_gate(self, request: Request, method: str) -> Gate:
        auth = request.auth
        ticket = auth if isinstance(auth, Ticket) else None
        if method in SAFE_METHODS:
            return Gate(ticket)
        user = getattr(request.user, "pk", None)
        is_service = getattr(auth, "is_service", False)
        address = None if is_service else limits.client_address(request._request.META)
        return Gate(ticket, limits.on_writes(user=user and str(user), address=address))

    @property
    def allowed_methods(self) -> list[str]:
        return [*super().allowed_methods, *(["HEAD"] if hasattr(self, "get") else [])]

    def answer_error(self, error: Exception) -> HttpResponseBase:
        response = problem_for(error)
        if response is None:
            raise error
        if response.status_code == 401:
            response["WWW-Authenticate"] = self.get_authenticate_header(self.request) or "Bearer"
        elif response.status_code == 405:
            response["Allow"] = ", ".join(self.allowed_methods)
        return response
