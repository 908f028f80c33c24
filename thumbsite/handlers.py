"""The WSGI handler. API calls skip the middleware and request signals that only pages need."""

import logging
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from http import HTTPStatus
from io import BytesIO
from typing import Any

from corsheaders.middleware import CorsMiddleware
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.locale import LocaleMiddleware
from django.template.response import SimpleTemplateResponse
from django.utils import translation
from django.utils.translation import gettext as _
from rest_framework import status

from thumbs.api.problems import problem, problem_for
from thumbsite import api_urls

logger = logging.getLogger(__name__)

API = "/api/v1/"
_STATUS_LINES = {each.value: f"{each.value} {each.phrase}" for each in HTTPStatus}
# Bodies are UTF-8, and Django fails on a malformed parameter before any view can answer.
_NEEDLESS_PARAMETERS = re.compile(r";(?! ?boundary=)[^;]*")
API_HEADERS = (("X-Content-Type-Options", "nosniff"),)


class Handler(WSGIHandler):
    def __init__(self) -> None:
        super().__init__()
        self._session_cookie = f"{settings.SESSION_COOKIE_NAME}="
        localised: Any = LocaleMiddleware(self._call_view)
        self._for_browsers: Any = CorsMiddleware(localised)

    def __call__(  # type: ignore[override]
        self, environ: dict[str, Any], start_response: Callable[..., Any]
    ) -> Iterable[bytes]:
        if "HTTP_TRANSFER_ENCODING" in environ:
            _give_length(environ)
        if "CONTENT_TYPE" in environ:
            environ["CONTENT_TYPE"] = _NEEDLESS_PARAMETERS.sub("", environ["CONTENT_TYPE"])
        path = environ["PATH_INFO"]
        if not path.startswith(API):
            return self._with_middleware(environ, start_response)
        if path[-1] == "/" and path != API:
            environ["PATH_INFO"] = path[:-1]
        has_session = self._session_cookie in environ.get("HTTP_COOKIE", "")
        if has_session and "HTTP_AUTHORIZATION" not in environ:
            return self._with_middleware(environ, start_response)

        request = WSGIRequest(environ)
        if "HTTP_ORIGIN" in environ or "HTTP_ACCEPT_LANGUAGE" in environ:
            response = self._for_browsers(request)
            translation.deactivate()
        else:
            response = self._call_view(request)
        body = response.content
        headers = [*response.items(), *API_HEADERS]
        if response.status_code != status.HTTP_204_NO_CONTENT:
            headers.append(("Content-Length", str(len(body))))
        start_response(_STATUS_LINES[response.status_code], headers)
        return [body]

    def _with_middleware(
        self, environ: dict[str, Any], start_response: Callable[..., Any]
    ) -> Iterable[bytes]:
        try:
            return super().__call__(environ, start_response)
        finally:
            translation.deactivate()  # This thread's next request may be an API call.

    def _call_view(self, request: HttpRequest) -> HttpResponse:
        try:
            check_host(request.META.get("HTTP_HOST", "localhost"))
            route, view, arguments = _resolve(request.path_info[len(API) :])
            request.META["thumbsite.route"] = route  # For the metrics.
            response = view(request, **arguments)
            return response.render() if isinstance(response, SimpleTemplateResponse) else response
        except Exception as error:
            return answer_to(error, request)


def answer_to(error: Exception, request: HttpRequest) -> HttpResponse:
    if answer := problem_for(error):
        return answer
    logger.error("Internal error on %s %r", request.method, request.path, exc_info=error)
    return problem(500, "internal_error", _("Something went wrong on the server."))


def _resolve(path: str) -> tuple[str, Callable[..., Any], dict[str, Any]]:
    for url in api_urls.urlpatterns:
        if match := url.pattern.match(path):
            return str(url.pattern), url.callback, match[2]
    raise Http404


@lru_cache(maxsize=100)
def check_host(host: str) -> None:
    request = HttpRequest()
    request.META["HTTP_HOST"] = host
    request.get_host()


def _give_length(environ: dict[str, Any]) -> None:
    """Django takes a chunked body for an empty one."""
    body = environ["wsgi.input"].read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
    environ.update({"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))})
