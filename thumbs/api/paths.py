"""Ids in paths. Servers decode `%2F` before Django sees it, so the path is read again as sent."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, wraps
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from django.db import transaction
from django.http import Http404, HttpRequest
from django.urls import URLPattern, path, register_converter
from django.urls.converters import StringConverter
from django.utils.encoding import escape_uri_path
from django.views.decorators.csrf import csrf_exempt

from thumbs.api.problems import problem_for
from thumbs.registry import all_types

_ITEM = "/<str:type>/<str:id>"
_PATH = "thumbs.path"  # In `request.META`: the path with its id still encoded.

View = Callable[..., Any]


class _KnownType(StringConverter):
    """Leaves to the project its own routes that start alike."""

    def to_python(self, value: str) -> str:
        if all(each.name != value for each in all_types()):
            raise ValueError(value)
        return value


register_converter(_KnownType, "thumbs_type")


def with_any_id(routes: Sequence[URLPattern]) -> list[URLPattern]:
    """Let each route with `/<str:type>/<str:id>` take an id that has slashes."""
    listed = []
    starts: dict[str, View] = {}
    for route in routes:
        start, item, _ = str(route.pattern).partition(_ITEM)
        if item:
            reroute = starts.setdefault(start, partial(_reroute, routes, start))
            route = path(str(route.pattern), _checking(route.callback, reroute), name=route.name)  # noqa: PLW2901
        listed.append(route)
    for start, reroute in starts.items():
        view: Any = transaction.non_atomic_requests(csrf_exempt(reroute))
        view.login_required = False  # Like the views that it calls, which check for themselves.
        listed += [path(f"{start}/<thumbs_type:type>/{end}", view) for end in ("<path:id>", "")]
    return listed


def address(request: HttpRequest) -> str:
    """Give the request's URL, in which an id keeps its `%2F`."""
    if exact := request.META.get(_PATH):
        return request.build_absolute_uri(f"{exact}?{request.META.get('QUERY_STRING', '')}")
    return request.build_absolute_uri()


def decoded(arguments: Mapping[str, str]) -> dict[str, str]:
    """Decode parts of a path as it was sent. What is not UTF-8 becomes U+FFFD, which no id has."""
    return {
        name: unquote_to_bytes(part.encode("latin-1")).decode(errors="replace")
        for name, part in arguments.items()
    }


def _checking(view: View, reroute: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **arguments: str) -> Any:
        sent = _as_sent(request)
        is_plain = "%" not in sent if sent else _takes(view, request)
        return (view if is_plain else reroute)(request, **arguments)

    return checked


def _reroute(routes: Sequence[URLPattern], start: str, request: HttpRequest, **found: str) -> Any:
    """Call the view that the path names. Of two readings, the first that takes the method wins."""
    marker = f"/{start}/{found['type']}/"
    root, _, rest = request.path.partition(marker)
    sent = _as_sent(request).partition(marker)[2].removesuffix("/")
    tails = [sent] if sent else list(_readings(rest))
    matches = [
        (tail, route.callback, match.groupdict())
        for tail in tails
        for route in routes
        if (match := route.pattern.regex.match(f"{start}/{quote(found['type'])}/{tail}"))
    ]
    taking = [each for each in matches if _takes(each[1], request)]
    for tail, view, arguments in taking or matches:
        request.META[_PATH] = escape_uri_path(root + marker) + tail
        return view(request, **decoded(arguments))
    return problem_for(Http404())


def _takes(view: View, request: HttpRequest) -> bool:
    method = str(request.method).lower().replace("head", "get")
    return hasattr(getattr(view, "view_class", None), method)


def _as_sent(request: HttpRequest) -> str:
    """Give the path before decoding, or "" if the server does not tell, as `runserver` does not."""
    sent = request.META.get("RAW_URI") or request.META.get("REQUEST_URI")
    if not sent and (scope := getattr(request, "scope", None)):
        sent = (scope.get("raw_path") or b"").decode("latin-1")
    return str(sent or "").partition("?")[0]


def _readings(rest: str) -> Iterator[str]:
    """A decoded `x/users` may be the likers of `x`, or else an id."""
    item_id, slash, last = rest.rpartition("/")
    if slash:
        yield f"{quote(item_id, safe='')}/{quote(last)}"
    yield quote(rest, safe="")
