"""Like, unlike and states."""

from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions
from rest_framework.permissions import AllowAny
from rest_framework.request import Request

from thumbs import selectors, services
from thumbs.api.base import ApiView
from thumbs.api.codec import json_response
from thumbs.api.serializers import OutcomeSerializer, StateSerializer, StatesSerializer
from thumbs.errors import InvalidId
from thumbs.registry import get_type

MAX_IDS = 100


class ThumbView(ApiView):
    permission_classes = [AllowAny]
    carries_gate = frozenset({"GET", "PUT", "DELETE"})

    @extend_schema(operation_id="state", responses=StateSerializer)
    def get(self, request: Request, type: str, id: str) -> HttpResponse:
        """Get an item's count, and whether the caller likes it."""
        return json_response(selectors.state(request.user, type, id, gate=self.gate))

    @extend_schema(operation_id="like", request=None, responses=OutcomeSerializer)
    def put(self, request: Request, type: str, id: str) -> HttpResponse:
        """Like an item. A repeat changes nothing."""
        return json_response(services.like(self.writer(request, type), type, id, gate=self.gate))

    @extend_schema(operation_id="unlike", responses={200: OutcomeSerializer})
    def delete(self, request: Request, type: str, id: str) -> HttpResponse:
        """Take a like back. A repeat changes nothing."""
        return json_response(services.unlike(self.writer(request, type), type, id, gate=self.gate))

    def writer(self, request: Request, type_name: str) -> Any:
        user = request.user
        if not user.is_authenticated:
            self.permission_denied(request, _("Only a user can like an item."))
        if get_type(type_name).external and not getattr(request.auth, "from_host", False):
            raise exceptions.PermissionDenied(
                _("Only the host's service keys and JWTs may like an external item.")
            )
        return user


class StatesView(ApiView):
    permission_classes = [AllowAny]
    carries_gate = frozenset({"GET"})

    @extend_schema(
        operation_id="states",
        parameters=[
            OpenApiParameter("ids", required=True, description=f"Up to {MAX_IDS}, with commas.")
        ],
        responses=StatesSerializer,
    )
    def get(self, request: Request, type: str) -> HttpResponse:
        """Get the states of several items in the order asked. Unknown items are left out."""
        ids = ",".join(request.query_params.getlist("ids")).split(",")
        if ids == [""] or len(ids) > MAX_IDS:
            get_type(type)
            message = _("Give from 1 to %d ids, with commas between them.") % MAX_IDS
            raise exceptions.ValidationError({"ids": message})
        try:
            states = selectors.states(request.user, type, ids, gate=self.gate)
        except InvalidId as error:
            raise exceptions.ValidationError({"ids": str(error)}) from None
        return json_response({"results": states})
