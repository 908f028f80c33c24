"""Lists as `{"results": [...], "next": <URL or null>}`."""

from typing import Any

from django.db.models import Q, QuerySet
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from thumbs.api.paths import address
from thumbs.lists.keyset import DEFAULT_LIMIT, MAX_LIMIT, page_of

_LIMIT = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT)


def query_value(request: Request, name: str, field: Any, default: Any = None) -> Any:
    """Give a query parameter as a serializer field reads it, or raise an error that names it."""
    if name not in request.query_params:
        return default
    try:
        return field.run_validation(request.query_params[name])
    except serializers.ValidationError as error:
        raise serializers.ValidationError({name: error.detail}) from None


def limit_of(request: Request) -> int:
    limit: int = query_value(request, "limit", _LIMIT, DEFAULT_LIMIT)
    return limit


def cursor_of(request: Request) -> str | None:
    return request.query_params.get("cursor")


def envelope(request: Request, results: Any, cursor: str | None) -> dict[str, Any]:
    following = cursor and replace_query_param(address(request), "cursor", cursor)
    return {"results": results, "next": following}


class KeysetPagination(BasePagination):
    """Pages a queryset by `keyset.page_of`, and describes any list of this API to OpenAPI."""

    def paginate_queryset(  # type: ignore[override]
        self, queryset: QuerySet[Any], request: Request, view: APIView | None = None
    ) -> list[Any]:
        self.request = request
        matching = getattr(view, "matching", Q)()  # A view's filter that no index serves.
        self.page = page_of(queryset, cursor_of(request), limit_of(request), matching=matching)
        return self.page.results

    def get_paginated_response(self, data: Any) -> Response:
        return Response(envelope(self.request, data, self.page.next))

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        following = {"type": ["string", "null"], "format": "uri"}
        return {
            "type": "object",
            "required": ["results", "next"],
            "properties": {"results": schema, "next": following},
        }

    def get_schema_operation_parameters(self, view: APIView) -> list[dict[str, Any]]:
        limit = {"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT}
        return [
            {"name": "limit", "in": "query", "schema": limit},
            {
                "name": "cursor",
                "in": "query",
                "description": "Where the page starts. Follow `next`, which has it.",
                "schema": {"type": "string"},
            },
        ]
