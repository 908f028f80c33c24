"""Opening a stream. How it goes on depends on the server."""

from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing
from random import uniform
from typing import Any

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.db import connections
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError
from rest_framework.permissions import AllowAny
from rest_framework.request import Request

from thumbs import selectors
from thumbs.api.base import ApiView
from thumbs.api.guests import without_sign_in
from thumbs.api.openapi import OpenApiParameter, extend_schema
from thumbs.api.query import ids_of
from thumbs.api.streams.frames import frames_of, shared
from thumbs.api.streams.hub import Stream, check_room
from thumbs.errors import InvalidId
from thumbs.registry import allows_guests, get_type
from thumbs.values.items import Item

MAX_ITEMS = 200
# A stream ends after this long at most, so that its reader's rights are checked again.
PERSONAL_SECONDS, PUBLIC_SECONDS = 60, 300
MAX_ON_DJANGO = 1000  # Django's own ASGI handler keeps an idle thread for each.
# A server that can keep a stream open puts a function that takes it under this key of `META`.
HAND_OVER = "thumbs.hand_over"

_MEDIA_TYPE = "text/event-stream"
# No proxy or middleware may hold events back, to buffer or to compress them.
_HEADERS = {"X-Accel-Buffering": "no", "Content-Encoding": "identity"}
_RESPONSES: Any = {(200, _MEDIA_TYPE): str}


class _StreamingView(ApiView):
    def get_permissions(self) -> Any:
        """As with states, types that allow guests need no account."""
        items = self.request.query_params.getlist("item")
        names = [self.kwargs["type"]] if self.kwargs else [Item(each).type for each in items]
        permissions = super().get_permissions()
        return without_sign_in(permissions) if all(map(allows_guests, names)) else permissions

    def open(self, request: Request, ids: Mapping[str, list[str]], field: str) -> HttpResponseBase:
        """Send the states. On WSGI that is all, and the reader comes again after `retry`."""
        types, user, address = [get_type(name) for name in ids], request.user, self.address()
        on_django = isinstance(self.http_request, ASGIRequest)
        most = MAX_ON_DJANGO if on_django else None
        check_room(address, (), most=most)
        try:
            sent = frames_of(s for t in types for s in selectors.states(user, t.name, ids[t.name]))
        except InvalidId as error:
            raise ValidationError({field: str(error)}) from None
        check_room(address, sent, most=most)

        first = b"retry: 1000\n\n" + b"".join(sent.values())
        is_personal = any(each.hides for each in types) or not all(
            isinstance(each, AllowAny) for each in self.get_permissions()
        )
        seconds = (PERSONAL_SECONDS if is_personal else PUBLIC_SECONDS) * uniform(0.75, 0.95)
        stream = Stream(shared(sent), address, seconds)
        if request.method == "GET":
            if on_django:
                events = _events(first, stream)
                return StreamingHttpResponse(events, content_type=_MEDIA_TYPE, headers=_HEADERS)
            if hand_over := request.META.get(HAND_OVER):
                hand_over(stream)
        return HttpResponse(first, _MEDIA_TYPE, headers=_HEADERS)


async def _events(first: bytes, stream: Stream) -> AsyncIterator[bytes]:
    await sync_to_async(_close_connections)()
    yield first
    async with aclosing(stream.changes()) as changes:
        async for chunk in changes:
            yield chunk


def _close_connections() -> None:
    """Django would keep the request's connections until the stream's end."""
    for connection in connections.all(initialized_only=True):
        if not connection.in_atomic_block:  # As in a test.
            connection.close()


class StreamView(_StreamingView):
    @extend_schema(
        operation_id="stream",
        parameters=[
            OpenApiParameter("ids", description=f"Up to {MAX_ITEMS}, with commas."),
            OpenApiParameter("id", many=True, description="For an id that has a comma."),
        ],
        responses=_RESPONSES,
    )
    def get(self, request: Request, type: str) -> HttpResponseBase:
        """Follow items: each event is a state without the viewer's part. All come first."""
        get_type(type)
        return self.open(request, {type: ids_of(request, MAX_ITEMS)}, "ids")


class MixedStreamView(_StreamingView):
    @extend_schema(
        operation_id="mixed_stream",
        parameters=[
            OpenApiParameter(
                "item", many=True, required=True, description=f"Up to {MAX_ITEMS}, as `type:id`."
            )
        ],
        responses=_RESPONSES,
    )
    def get(self, request: Request) -> HttpResponseBase:
        """Follow items of several types in one stream."""
        items = request.query_params.getlist("item")
        if not 0 < len(items) <= MAX_ITEMS or not all(":" in each for each in items):
            message = _("Give from 1 to %d items, each as type:id.") % MAX_ITEMS
            raise ValidationError({"item": message})
        ids = defaultdict(list)
        for type_name, item_id in (Item(each).parts for each in items):
            ids[type_name].append(item_id)
        return self.open(request, ids, "item")
