"""JSON in and out, through orjson."""

from collections.abc import Mapping
from typing import IO, Any

import orjson
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from rest_framework import parsers, renderers
from rest_framework.exceptions import ParseError, ValidationError


def dumps(data: object) -> bytes:
    return orjson.dumps(data, default=str, option=orjson.OPT_UTC_Z | orjson.OPT_NON_STR_KEYS)


def json_response(
    data: object, status: int = 200, content_type: str = "application/json"
) -> HttpResponse:
    """Make a response that needs no rendering, and so costs a fraction of DRF's."""
    return HttpResponse(dumps(data), content_type, status)


class JsonRenderer(renderers.JSONRenderer):
    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        return b"" if data is None else dumps(data)


class JsonParser(parsers.JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        # `body`, unlike the stream, keeps to DATA_UPLOAD_MAX_MEMORY_SIZE.
        body = parser_context["request"].body if parser_context else stream.read()
        return _loads(body)


def body_of(request: HttpRequest) -> Mapping[str, object]:
    """Give a like's JSON object, which may be left out. It costs a fraction of `request.data`.

    The media type is not asked, since curl and fetch name another unless they are told.
    """
    data = _loads(body) if (body := request.body) else None
    if data is None or isinstance(data, dict):
        return data or {}
    raise ValidationError(_("The body must be a JSON object."))


def _loads(body: bytes) -> Any:
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise ParseError(_("The body is not valid JSON: %s") % error) from None
