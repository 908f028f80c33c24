"""Merging one of a host's users, or a guest, into another."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from thumbs import services
from thumbs.access import guests
from thumbs.api.people_views import MERGE_SECONDS
from thumbs.errors import InvalidMerge
from users import external
from users.api.service import ServiceView
from users.errors import UserDeactivated
from users.models import User


class MergeSerializer(serializers.Serializer[Any]):
    """Give either `from` or `guest`."""

    guest = serializers.RegexField(
        rf"^{guests.PATTERN}$", required=False, help_text="A guest's token."
    )

    def get_fields(self) -> dict[str, Any]:
        source = serializers.CharField(
            required=False, trim_whitespace=False, help_text="The host's id of the other user."
        )
        return {"from": source, **super().get_fields()}

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        if len(attrs) != 1:
            raise serializers.ValidationError(_("Give either from or guest."))
        return attrs


class MergeView(ServiceView):
    @extend_schema(operation_id="merge_user", request=MergeSerializer, responses={204: None})
    def post(self, request: Request, id: str) -> Response:
        """Give this user the likes of another, or of a guest. Needs a service key.

        A like that both have counts once. A repeat is harmless.
        """
        body = MergeSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        external.checked(id)
        with transaction.atomic():  # A refusal leaves no new user behind.
            if token := body.validated_data.get("guest"):
                services.merge_guest(token, _target(id), budget=MERGE_SECONDS)
            elif (other := external.checked(body.validated_data["from"])) == id:
                raise InvalidMerge
            elif source := User.objects.filter(external_id=other).first():
                services.merge_users(source, _target(id), budget=MERGE_SECONDS)
        return Response(status=204)


def _target(external_id: str) -> User:
    if not external.create([external_id])[external_id]:
        raise UserDeactivated
    return User.objects.get(external_id=external_id)
