"""Becoming a guest, and taking one's likes along on signing in."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from thumbs import services
from thumbs.access import admission, callers, guests, limits
from thumbs.access.credentials import Claim
from thumbs.api.base import ApiView
from thumbs.api.codec import json_response
from thumbs.api.guests import without_sign_in
from thumbs.api.openapi import extend_schema
from thumbs.conf import conf
from thumbs.errors import NoGuestTypes
from thumbs.registry import all_types

MERGE_SECONDS = 10  # After which a request gets 503, and the sync goes on with the merge.


class GuestSerializer(serializers.Serializer[Any]):
    token = serializers.CharField(help_text="Send it as `Authorization: Bearer <token>`.")


class GuestMergeSerializer(serializers.Serializer[Any]):
    guest = serializers.RegexField(rf"^{guests.PATTERN}$", help_text="The guest's token.")


class GuestsView(ApiView):
    authentication_classes = ()
    knows_guests = limits_writes = False

    def get_permissions(self) -> Sequence[Any]:
        return without_sign_in(super().get_permissions()) if _has_guests() else ()

    @extend_schema(operation_id="create_guest", request=None, responses={201: GuestSerializer})
    def post(self, request: Request) -> HttpResponse:
        """Get a token with which a visitor who has no account may like the types that allow it."""
        if not _has_guests():
            raise NoGuestTypes
        address = limits.client_address(self.http_request.META)
        admission.admit(limits.limit("guest", address, conf().guest_rate))
        return json_response({"token": guests.issue()}, 201)


class OwnMergeView(ApiView):
    def get_permissions(self) -> Sequence[Any]:
        return [*super().get_permissions(), IsAuthenticated()]

    @extend_schema(operation_id="merge_guest", request=GuestMergeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Take over a guest's likes. The token then works no more. A repeat is harmless."""
        body = GuestMergeSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        if isinstance(request.auth, Claim):  # Its ticket may say that the user has no row yet.
            callers.verify([callers.Caller(request.auth, writes=True)])
        services.merge_guest(body.validated_data["guest"], request.user, budget=MERGE_SECONDS)
        return Response(status=204)


def _has_guests() -> bool:
    return any(each.guests for each in all_types())
