"""What only a host system's server may call."""

from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from thumbs import selectors, services
from thumbs.api.base import ApiView
from thumbs.api.codec import json_response
from thumbs.registry import get_type
from thumbs.values.details import Details
from users import batches, external
from users.api.permissions import IsService
from users.api.serializers import (
    BatchResultsSerializer,
    BatchSerializer,
    ItemDetailsSerializer,
    ItemSerializer,
)
from users.authentication import BearerAuthentication
from users.errors import NotExternal


class ServiceView(ApiView):
    limits_writes = False
    authentication_classes = [BearerAuthentication]
    permission_classes = [IsService]


class BatchView(ServiceView):
    @extend_schema(operation_id="batch", request=BatchSerializer, responses=BatchResultsSerializer)
    def post(self, request: Request) -> HttpResponse:
        """Like and unlike for the host's users, in order. Needs a service key.

        There is one result per operation, and a bad one does not fail the rest. No rate limit
        applies. After a 503 some may have taken effect: send the whole batch again.
        """
        operations = request.data.get("operations") if isinstance(request.data, dict) else None
        if not isinstance(operations, list) or len(operations) > batches.MAX_OPERATIONS:
            message = _("Give a list of at most %d operations.") % batches.MAX_OPERATIONS
            raise ValidationError({"operations": message})
        return json_response({"results": batches.apply(operations)})


class ItemView(ServiceView):
    @extend_schema(operation_id="get_item", responses=ItemSerializer)
    def get(self, request: Request, type: str, id: str) -> HttpResponse:
        """Give what was put of an external item, or 404. Needs a service key."""
        item_id = _external_id(type, id)
        return _shown(type, item_id, selectors.item(type, item_id))

    @extend_schema(operation_id="put_item", request=ItemDetailsSerializer, responses=ItemSerializer)
    def put(self, request: Request, type: str, id: str) -> HttpResponse:
        """List an external item, and set the fields that are sent. Needs a service key.

        It is in force when it answers 200. After a 503, send it again.
        """
        item_id = _external_id(type, id)
        if not isinstance(request.data, dict):
            raise ValidationError(_("The body must be a JSON object."))
        sent = {k: v for k, v in request.data.items() if k not in {"type", "id"}}  # As GET gives.
        return _shown(type, item_id, services.set_item(type, item_id, **sent))

    @extend_schema(operation_id="delete_item", responses={204: None})
    def delete(self, request: Request, type: str, id: str) -> Response:
        """Remove an external item's likes and details. Needs a service key. Safe to repeat."""
        services.delete_item(type, _external_id(type, id))
        return Response(status=204)


def _external_id(type_name: str, item_id: str) -> str:
    if not (item_type := get_type(type_name)).external:
        raise NotExternal
    return item_type.canonical(item_id)


def _shown(type_name: str, item_id: str, details: Details) -> HttpResponse:
    owner, group = details.owner or None, details.group or None
    shown = {"type": type_name, "id": item_id, "owner": owner, "group": group, "open": details.open}
    return json_response(shown)


class ExternalUserView(ServiceView):
    @extend_schema(operation_id="erase_user", responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Erase a host's user with all their likes. Needs a service key. A repeat is harmless."""
        external.erase(id)
        return Response(status=204)
