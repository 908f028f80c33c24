"""The one place where errors become RFC 9457 problem documents."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core import exceptions as django_errors
from django.http import Http404, HttpResponse, UnreadablePostError
from django.utils.translation import gettext as _
from rest_framework import exceptions as api_errors

from thumbs.api.codec import json_response
from thumbs.db.outages import OUTAGES, log_refusal
from thumbs.errors import DatabaseUnavailable, ThumbsError

MEDIA_TYPE = "application/problem+json"


def problem(
    status: int, code: str, detail: object, retry_after: int | None = None, **members: object
) -> HttpResponse:
    title = HTTPStatus(status).phrase
    document = {"type": "about:blank", "title": title, "status": status, "code": code}
    response = json_response({**document, "detail": str(detail), **members}, status, MEDIA_TYPE)
    if retry_after is not None:
        response["Retry-After"] = str(retry_after)
    return response


def problem_for(error: Exception) -> HttpResponse | None:
    """Give the answer to a caller's error or an outage, and None for a fault of ours."""
    if isinstance(error, OUTAGES):
        log_refusal(error)
        error = error if isinstance(error, ThumbsError) else DatabaseUnavailable()
    match error:
        case ThumbsError():
            return problem(error.status, error.code, error, error.retry_after, **error.members)
        case api_errors.ValidationError():
            faults = list(_faults(error.detail))
            detail = " ".join(f"{f}: {text}" if f else text for f, text in faults[:10])
            errors = [{"field": field, "detail": text} for field, text in faults[:100]]
            return problem(400, "invalid", detail, errors=errors)
        case api_errors.APIException():
            code = getattr(error.detail, "code", None) or error.default_code
            return problem(error.status_code, code, error.detail, getattr(error, "wait", None))
        case Http404():
            return problem_for(api_errors.NotFound())
        case django_errors.PermissionDenied():
            return problem_for(api_errors.PermissionDenied())
        case django_errors.RequestDataTooBig():
            most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            return problem(413, "body_too_large", _("The body is over %d bytes.") % most)
        case django_errors.DisallowedHost():
            return problem(400, "bad_host", _("The Host header is not in ALLOWED_HOSTS."))
        case (
            django_errors.SuspiciousOperation() | django_errors.BadRequest() | UnreadablePostError()
        ):
            return problem(400, "bad_request", error)
    return None


def exception_handler(error: Exception, context: object) -> HttpResponse | None:
    """DRF's EXCEPTION_HANDLER, for views that are not built on ApiView."""
    return problem_for(error)


def _faults(detail: Any, field: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            path = field if name == "non_field_errors" else f"{field}.{name}".lstrip(".")
            yield from _faults(inner, path)
    elif isinstance(detail, list):
        for inner in detail:
            yield from _faults(inner, field)
    else:
        yield field, str(detail)
