"""JSON in and out, through orjson."""

import re
from collections.abc import Mapping
from typing import IO, Any

import orjson
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, RawPostDataException
from django.utils.translation import gettext as _
from rest_framework import parsers, renderers
from rest_framework.exceptions import ParseError, UnsupportedMediaType, ValidationError

from thumbs.errors import LengthRequired

_FORM = "multipart/form-data"
_EMPTY_FORM = re.compile(rb"--.{1,70}--\s*")  # What Django's test clients send for no data.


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
    """Give a JSON object that may be left out. It costs a fraction of `request.data`.

    The media type is not asked, since curl and fetch name another unless they are told.
    """
    try:
        body = request.body or _chunked(request.META)
    except RawPostDataException:  # A middleware has read it as a form.
        raise UnsupportedMediaType(_FORM) from None
    if not body:
        return {}
    try:
        data = _loads(body)
    except ParseError:
        if not body.startswith(b"--"):
            raise
        if _EMPTY_FORM.fullmatch(body):
            return {}
        raise UnsupportedMediaType(_FORM) from None
    if isinstance(data, dict) or data is None:
        return data or {}
    raise ValidationError(_("The body must be a JSON object."))


def _chunked(meta: Mapping[str, Any]) -> bytes:
    """On WSGI, Django takes a chunked body for an empty one, which would be another request."""
    if (
        "HTTP_TRANSFER_ENCODING" not in meta
        or "wsgi.input" not in meta
        or meta.get("CONTENT_LENGTH")
    ):
        return b""
    if not meta.get("wsgi.input_terminated"):
        raise LengthRequired
    most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    body = meta["wsgi.input"].read(-1 if most is None else most + 1)
    if most is not None and len(body) > most:
        raise RequestDataTooBig
    return body


def _loads(body: bytes) -> Any:
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise ParseError(_("The body is not valid JSON: %s") % error) from None
