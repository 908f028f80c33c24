"""JSON logs, with the id of the request or the task that each line belongs to."""

import logging
import re
from collections.abc import Iterable
from contextvars import ContextVar
from secrets import token_hex
from time import perf_counter
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from celery import current_task
from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.orjson import OrjsonFormatter

logger = logging.getLogger("thumbsite.access")

_request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
_is_sane = re.compile(r"[A-Za-z0-9._=:/+-]{1,128}").fullmatch
# Django attaches the request, whose query may hold a secret, and Celery a task's arguments.
_PRIVATE_EXTRAS = ("request", "data")


class JsonFormatter(OrjsonFormatter):
    def __init__(self) -> None:
        super().__init__(
            ["levelname", "name", "message"],
            rename_fields={"levelname": "level", "name": "logger"},
            reserved_attrs=[*RESERVED_ATTRS, *_PRIVATE_EXTRAS],
            timestamp="time",
        )

    def process_log_record(self, log_data: dict[str, Any]) -> dict[str, Any]:
        if its_id := _request_id.get():
            log_data["request_id"] = its_id
        elif current_task:
            log_data["task_id"] = current_task.request.id
        return log_data


def request_id(environ: WSGIEnvironment) -> str:
    offered: str = environ.get("HTTP_X_REQUEST_ID", "")
    return offered if _is_sane(offered) else token_hex(16)


def access(environ: WSGIEnvironment, its_id: str, status: int, seconds: float) -> None:
    """Log a request. The line has no query, header or body."""
    sent = environ.get("RAW_URI", "").partition("?")[0]
    path = sent if "%" in sent else environ["PATH_INFO"]  # So that an id's slashes stay encoded.
    line = {"method": environ["REQUEST_METHOD"], "path": path, "status": status}
    extra = {**line, "ms": round(seconds * 1000, 2), "request_id": its_id}
    logger.info("%(method)s %(path)s %(status)d", line, extra=extra)


def with_access_log(application: WSGIApplication) -> WSGIApplication:
    """Give each request an id and a log line."""

    def logged(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        its_id, status = request_id(environ), 500

        def start(line: str, headers: list[tuple[str, str]], *exc_info: Any) -> Any:
            nonlocal status
            status = int(line[:3])
            return start_response(line, [*headers, ("X-Request-ID", its_id)], *exc_info)

        outside, started = _request_id.set(its_id), perf_counter()
        try:
            return application(environ, start)
        finally:
            access(environ, its_id, status, perf_counter() - started)
            _request_id.reset(outside)

    return logged
