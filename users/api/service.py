"""What only a host system's server may call."""

from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from thumbs.api.base import ApiView
from thumbs.api.codec import json_response
from thumbs.registry import get_type
from thumbs.services import delete_item
from users import batches, external
from users.api.permissions import IsService
from users.api.serializers import BatchResultsSerializer, BatchSerializer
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
    @extend_schema(operation_id="delete_item", responses={204: None})
    def delete(self, request: Request, type: str, id: str) -> Response:
        """Remove all likes of an external item. Needs a service key. A repeat is harmless."""
        if not get_type(type).external:
            raise NotExternal
        delete_item(type, id)
        return Response(status=204)


class ExternalUserView(ServiceView):
    @extend_schema(operation_id="erase_user", responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Erase a host's user with all their likes. Needs a service key. A repeat is harmless."""
        external.erase(id)
        return Response(status=204)
