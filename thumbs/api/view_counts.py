"""Reporting a view."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.request import Request

from thumbs.access.callers import Caller
from thumbs.access.crawlers import AGENT_LENGTH, is_automatic
from thumbs.api.codec import body_of
from thumbs.api.openapi import extend_schema
from thumbs.api.views import OperationView
from thumbs.cache.viewing import View, begin_view
from thumbs.registry import get_type
from thumbs.values.people import Person

VISITOR_LENGTH = 200


class VisitorSerializer(serializers.Serializer[Any]):
    visitor = serializers.CharField(
        required=False,
        max_length=VISITOR_LENGTH,
        help_text="With a service key and no `Thumbs-User`: any text that tells viewers apart.",
    )


class ViewedSerializer(serializers.Serializer[Any]):
    views = serializers.IntegerField(min_value=0)
    counted = serializers.BooleanField(help_text="False for a repeat, a crawler or a prefetch.")


class ViewCountView(OperationView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Whoever may read an item may view it, so the checks are those of a GET."""
        http_request, method = self.http_request, self.http_request.method
        http_request.method = "GET"
        try:
            super().initial(request, *args, **kwargs)
        finally:
            http_request.method = method

    @extend_schema(operation_id="view", request=VisitorSerializer, responses=ViewedSerializer)
    def post(self, request: Request, type: str, id: str) -> View:
        """Count a view. A viewer counts once per item in 30 minutes."""
        item_type, user, meta = get_type(type), request.user, self.http_request.META
        caller = Caller(self.claim or Person.of(user), address=self.address())
        counts = not is_automatic(meta, identified=bool(self.claim or user.is_authenticated))
        visitor = self._named_visitor(request, is_service=caller.address is None) or (
            f"{caller.address} {meta.get('HTTP_USER_AGENT', '')[:AGENT_LENGTH]}"
        )
        return begin_view(user, caller, item_type, id, visitor, counts=counts)

    def _named_visitor(self, request: Request, *, is_service: bool) -> str | None:
        visitor = body_of(self.http_request).get("visitor")
        if visitor is None and (not is_service or request.user.is_authenticated):
            return None
        if not is_service:
            raise PermissionDenied(_("Only a service key may name the visitor."))
        if not isinstance(visitor, str) or not 0 < len(visitor) <= VISITOR_LENGTH:
            message = _("Send Thumbs-User, or name the visitor in 1 to %d characters.")
            raise ValidationError({"visitor": message % VISITOR_LENGTH})
        return visitor
