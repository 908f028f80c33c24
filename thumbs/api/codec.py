"""JSON in and out, through orjson."""

from collections.abc import Mapping
from typing import IO, Any

import orjson
from django.http import HttpResponse
from django.utils.translation import gettext as _
from rest_framework import parsers, renderers
from rest_framework.exceptions import ParseError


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
        try:
            return orjson.loads(body)
        except orjson.JSONDecodeError as error:
            raise ParseError(_("The body is not valid JSON: %s") % error) from None
