"""Likers, histories and rankings."""

from typing import Any

from django.contrib.auth import get_user_model
from django.http import HttpResponse
from django.utils.translation import gettext as _
from rest_framework import exceptions, serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request

from thumbs import selectors
from thumbs.access.staff import staff_may
from thumbs.api.base import ApiView
from thumbs.api.codec import json_response
from thumbs.api.openapi import OpenApiParameter, extend_schema
from thumbs.api.pagination import KeysetPagination, cursor_of, envelope, limit_of
from thumbs.api.query import reaction_named
from thumbs.api.serializers import LikedSerializer, LikerSerializer, RankingSerializer
from thumbs.errors import UserNotFound
from thumbs.lists import rankings
from thumbs.registry import ItemType, get_type
from thumbs.values.details import LONGEST_GROUP
from thumbs.values.ids import user_key
from thumbs.values.people import describe
from thumbs.values.rankings import PERIODS

_TYPE = OpenApiParameter("type", description="Only the likes of this type.")
_REACTION = OpenApiParameter("reaction", description="Only the users who hold this reaction.")
_AMONG = OpenApiParameter(
    "among", many=True, description="Only these users, at most 100: a local id, or `ext:<id>`."
)


class OptInView(ApiView):
    """A list that may be read once its type has opted in."""

    def check_access(self, item_type: ItemType, *, published: bool) -> None:
        if published:
            return
        if not item_type.external:
            raise exceptions.NotFound(_("This type keeps that list private."), "private_type")
        if not getattr(self.request.auth, "is_service", False):
            self.permission_denied(self.request, _("Only a service key may read this list."))


class LikersView(OptInView):
    pagination_class = KeysetPagination

    @extend_schema(
        operation_id="likers", parameters=[_REACTION, _AMONG], responses=LikerSerializer(many=True)
    )
    def get(self, request: Request, type: str, id: str) -> HttpResponse:
        """List the users who like an item, newest first."""
        item_type = get_type(type)
        self.check_access(item_type, published=item_type.likers)
        reaction = request.query_params.get("reaction")
        page = selectors.likers(
            request.user,
            type,
            id,
            reaction=reaction and reaction_named(reaction),
            among=request.query_params.getlist("among") or None,
            cursor=cursor_of(request),
            limit=limit_of(request),
        )
        results = [vars(each) | {"user": describe(each.user)} for each in page.results]
        return json_response(envelope(request, results, page.next))


class OwnHistoryView(ApiView):
    permission_classes = [*ApiView.permission_classes, IsAuthenticated]
    pagination_class = KeysetPagination

    @extend_schema(
        operation_id="own_history", parameters=[_TYPE], responses=LikedSerializer(many=True)
    )
    def get(self, request: Request) -> HttpResponse:
        """List what the caller likes, newest first."""
        return _history(request, request.user)


class HistoryView(ApiView):
    permission_classes = [*ApiView.permission_classes, IsAuthenticated]
    pagination_class = KeysetPagination

    @extend_schema(operation_id="history", parameters=[_TYPE], responses=LikedSerializer(many=True))
    def get(self, request: Request, id: str) -> HttpResponse:
        """List what a user likes, newest first. Only they, and staff with `view_thumb`, may."""
        user_id = user_key().canonical(id)
        if user_id == str(request.user.pk):
            return _history(request, request.user)
        if not staff_may(request.user, "thumbs.view_thumb"):
            raise exceptions.PermissionDenied(_("You may not see this user's likes."))
        user = get_user_model()._default_manager.filter(pk=user_id).first()
        if user is None:
            raise UserNotFound
        return _history(request, user)


def _history(request: Request, user: Any) -> HttpResponse:
    page = selectors.history(
        user,
        item_type=request.query_params.get("type"),
        cursor=cursor_of(request),
        limit=limit_of(request),
        viewer=request.user,
    )
    return json_response(envelope(request, list(map(vars, page.results)), page.next))


class RankingQuerySerializer(serializers.Serializer[Any]):
    period = serializers.ChoiceField(
        list(PERIODS),
        default="day",
        help_text="A week and a month are the 7 and the 30 days that end with `day`. "
        "`trending` is that week, with each day weighing twice the one before.",
    )
    day = serializers.DateField(
        required=False,
        input_formats=["iso-8601"],
        help_text="In the site's time zone. Today by default.",
    )
    group = serializers.CharField(
        required=False,
        max_length=LONGEST_GROUP,
        trim_whitespace=False,
        help_text="Rank only the items of this group.",
    )
    limit = serializers.IntegerField(min_value=1, max_value=rankings.SIZE, default=rankings.SIZE)


class RankingView(OptInView):
    @extend_schema(
        operation_id="ranking", parameters=[RankingQuerySerializer], responses=RankingSerializer
    )
    def get(self, request: Request, type: str) -> HttpResponse:
        """List the best items as of the last sync, with ties in the order of their ids."""
        item_type = get_type(type)
        self.check_access(item_type, published=item_type.rankings)
        query = RankingQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        results = selectors.ranking(request.user, type, **query.validated_data)
        return json_response({"results": results})
