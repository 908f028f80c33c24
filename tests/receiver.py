"""A local web server that keeps what is posted to it."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple


class Call(NamedTuple):
    path: str
    id: str | None
    size: int
    json: dict


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        call = Call(self.path, self.headers["webhook-id"], len(body), json.loads(body))
        status = self.server.answer(call)
        (self.server.taken if status == 200 else self.server.refused).append(call)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *args):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def receiver():
    """Its `answer` gives each call's status."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.taken, server.refused, server.answer = [], [], lambda _call: 200
        server.address = f"127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
