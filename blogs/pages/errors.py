"""Refusals and outages, as pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils.cache import add_never_cache_headers
from django.views.defaults import page_not_found

from thumbs.db.outages import MYSQL_OUTAGES, log_refusal
from thumbs.errors import DatabaseUnavailable, ThumbsError, Unavailable


def page(view: Callable[..., Any]) -> Callable[..., HttpResponse]:
    """Make a view answer a ThumbsError or a MySQL outage with a page that says what happened.

    No cache may keep any answer: even a visitor's page holds their CSRF token.
    """

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            response: HttpResponse = view(request, **kwargs)
            if isinstance(response, TemplateResponse):
                response.render()  # Templates read the session, so they can meet the outage too.
        except Http404 as error:  # What is found depends on who asks.
            response = page_not_found(request, error)
        except ThumbsError as error:
            response = _error_page(error)
        except MYSQL_OUTAGES as error:
            outage = DatabaseUnavailable()
            outage.__cause__ = error
            response = _error_page(outage)
        add_never_cache_headers(response)
        return response

    return guarded


def refused(response: HttpResponse, error: ThumbsError) -> HttpResponse:
    if isinstance(error, Unavailable):
        log_refusal(error)
    response.status_code = error.status
    if error.retry_after is not None:
        response["Retry-After"] = str(error.retry_after)
    return response


def _error_page(error: ThumbsError) -> HttpResponse:
    templates = [f"{error.status}.html", "400.html"]
    return refused(HttpResponse(render_to_string(templates, {"error": error})), error)
