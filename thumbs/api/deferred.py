"""A request and a response that put off Django's constructors, which a like has no use for.

Each sets the few attributes that a like needs. The first use of any other runs the constructor.
"""

from typing import Any

from django.core.handlers.wsgi import WSGIRequest
from django.http import HttpResponse


class _Deferred:
    _arguments: tuple[Any, ...] | None = None  # The constructor's, until it has run.

    def __getattr__(self, name: str) -> Any:
        arguments, self._arguments = self._arguments, None
        if arguments is None:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        already_set = vars(self).copy()
        super().__init__(*arguments)
        vars(self).update(already_set)
        return getattr(self, name)


class DeferredRequest(_Deferred, WSGIRequest):
    _force_auth_user = _force_auth_token = None  # DRF looks for these on every request.

    def __init__(self, environ: dict[str, Any]) -> None:
        self._arguments = (environ,)
        self.environ = self.META = environ
        self.method = environ["REQUEST_METHOD"].upper()
        if (path := environ["PATH_INFO"]).isascii():  # Any other must be decoded.
            self.path_info = path


class DeferredResponse(_Deferred, HttpResponse):
    def __init__(self, body: bytes, content_type: str, status: int) -> None:
        self._arguments = (body, content_type)
        self._container = [body]
        self.status_code = status

    def items(self) -> Any:
        return [("Content-Type", self._arguments[1])] if self._arguments else super().items()
