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
        if request_id := _request_id.get():
            log_data["request_id"] = request_id
        elif current_task:
            log_data["task_id"] = current_task.request.id
        return log_data


def with_access_log(application: WSGIApplication) -> WSGIApplication:
    """Give each request an id and a log line. The line has no query, header or body."""

    def logged(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        offered = environ.get("HTTP_X_REQUEST_ID", "")
        request_id = offered if _is_sane(offered) else token_hex(16)
        line = {"method": environ["REQUEST_METHOD"], "path": environ["PATH_INFO"], "status": 500}

        def start(status: str, headers: list[tuple[str, str]], *exc_info: Any) -> Any:
            line["status"] = int(status[:3])
            return start_response(status, [*headers, ("X-Request-ID", request_id)], *exc_info)

        outside, started = _request_id.set(request_id), perf_counter()
        try:
            return application(environ, start)
        finally:
            line["ms"] = round((perf_counter() - started) * 1000, 2)
            logger.info("%(method)s %(path)s %(status)d", line, extra=line)
            _request_id.reset(outside)

    return logged
