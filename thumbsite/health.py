"""The probes. They come first among the middleware, as a probe's Host is often an IP address."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from thumbs.ops.status import pulse

View = Callable[[HttpRequest], HttpResponse]


@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    """The process is up."""
    return JsonResponse({"status": "ok"})


@never_cache
@require_safe
def readyz(request: HttpRequest) -> HttpResponse:
    """Either store is enough to serve reads. Anyone may ask, so problems go by their codes."""
    now = pulse()
    ready = now.redis_up or (now.mysql_up and not now.foreign_redis)
    body = {
        "status": "down" if not ready else "degraded" if now.problems else "ok",
        "redis": "none" if now.direct else "up" if now.redis_up else "down",
        "mysql": "up" if now.mysql_up else "down",
        "lag_seconds": now.lag_seconds,
        "problems": [problem.code for problem in now.problems],
    }
    return JsonResponse(body, status=200 if ready else 503)


_PROBES: dict[str, View] = {"/healthz": healthz, "/readyz": readyz}


def probes(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        return _PROBES.get(request.path_info.removesuffix("/"), get_response)(request)

    return middleware
