"""Delivering events to a receiver on a loopback port."""

import secrets
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from django.test import override_settings

from thumbs.events import deliver_due, outbox
from thumbs.values.items import Item
from thumbs.values.records import LIKE, Record

EVENTS = 1000


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *args: object) -> None:
        pass


def deliver() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        Thread(target=server.serve_forever, args=[0.001], daemon=True).start()
        with override_settings(
            THUMBS_WEBHOOK_URL=f"http://127.0.0.1:{server.server_port}/",
            THUMBS_WEBHOOK_SECRET=f"whsec_{b64encode(secrets.token_bytes(32)).decode()}",
        ):
            now = time.time_ns() // 1000
            pairs = ((Item.of("page", n % 80), str(n // 80 + 1)) for n in range(EVENTS))
            outbox.record([Record(*pair, LIKE, now) for pair in pairs])
            sent = deliver_due(budget=30)
        server.shutdown()
    outbox.retire("webhook")
    if sent != EVENTS:
        raise RuntimeError(f"{sent} of {EVENTS} events were delivered.")
