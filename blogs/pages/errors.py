"""Refusals and outages, as pages. One that answers a form shows the text that was sent."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth import REDIRECT_FIELD_NAME
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.views.defaults import page_not_found

from blogs.errors import SignedOut
from thumbs.db.outages import DATABASE_OUTAGES, log_refusal
from thumbs.errors import DatabaseUnavailable, ThumbsError, Unavailable


class ErrorPages(MiddlewareMixin):
    """Answer a ThumbsError or a MySQL outage, on the site or in the admin, with what happened."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, DATABASE_OUTAGES):
            cause, error = error, DatabaseUnavailable()
            error.__cause__ = cause
        return error_page(request, error) if isinstance(error, ThumbsError) else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """A redirect to a sign-in, which leads back here, would drop what a form has sent."""
        if request.method == "POST" and isinstance(response, HttpResponseRedirect):
            back = QueryDict(urlsplit(response.url).query).get(REDIRECT_FIELD_NAME)
            if back == request.get_full_path():
                return error_page(request, SignedOut(response.url))
        return response


def page(view: Callable[..., Any]) -> Callable[..., HttpResponse]:
    """No cache may keep any answer: even a visitor's page holds their CSRF token."""

    @wraps(view)
    def uncached(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            response: HttpResponse = view(request, **kwargs)
        except Http404 as error:  # What is found depends on who asks.
            response = page_not_found(request, error)
        add_never_cache_headers(response)
        return response

    return uncached


def refused(response: HttpResponse, error: ThumbsError) -> HttpResponse:
    if isinstance(error, Unavailable):
        log_refusal(error)
    response.status_code = error.status
    if error.retry_after is not None:
        response["Retry-After"] = str(error.retry_after)
    return response


def error_page(request: HttpRequest, error: ThumbsError) -> HttpResponse:
    templates = [f"pages/{error.code}.html", f"{error.status}.html", "400.html"]
    response = render(request, templates, {"error": error})
    add_never_cache_headers(response)
    return refused(response, error)
