"""Time items' details on a small and a large table, and the webhook with a slow receiver."""

import json
import secrets
import time
from base64 import b64encode
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median
from threading import Thread

import httpx

from benchmarks.figures import Figures
from benchmarks.stack import Stack

SETTINGS = {f"THUMBS_{kind}_TYPES": "page" for kind in ("EXTERNAL", "LISTED", "NO_SELF")}
SAMPLES = 41
EVENTS = 30_000


class SlowReceiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        json.loads(self.rfile.read(int(self.headers["content-length"])))
        time.sleep(1)
        self.send_response(204)
        self.end_headers()

    def log_message(self, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


def grow(size: int) -> None:
    """Have about this many listed items, by doubling them."""
    from benchmarks.throughput import execute
    from thumbs.db.dialect import sql
    from thumbs.models import ItemDetail

    rest = f"owner, {sql.quoted('group')}, {sql.quoted('open')}"
    while (rows := ItemDetail.objects.count()) < size:
        execute(
            f"INSERT INTO thumbs_itemdetail (item_type, item_id, {rest})"
            f" SELECT item_type, CONCAT('copy', {rows}, '-', id), {rest}"
            f" FROM thumbs_itemdetail LIMIT {size - rows}"
        )


def items(stack: Stack, figures: Figures, rows: int) -> None:
    from users import service_keys

    def timed(name: str, call: Callable[[int], httpx.Response], status: int = 200) -> None:
        times = []
        for n in range(size, size + SAMPLES):
            started = time.perf_counter()
            if (answer := call(n)).status_code != status:
                raise RuntimeError(f"{name}: {answer.text}")
            times.append(time.perf_counter() - started)
        figures.add(f"{name}, {size:,} items, ms", median(times) * 1000)

    headers = {"Authorization": f"Bearer {service_keys.create('a')[0]}", "Thumbs-User": "fan"}
    host = httpx.Client(base_url=f"{stack.web.url}/api/v1", headers=headers, trust_env=False)
    host.put("/items/page/first", json={"owner": "author", "group": "news"})
    for size in 1000, rows:
        grow(size)
        details = {"owner": "author", "group": "news"}
        timed("Listing an item", lambda n, d=details: host.put(f"/items/page/{n}", json=d))
        timed("Reading its details", lambda n: host.get(f"/items/page/{n}"))
        timed("Its first like", lambda n: host.put(f"/thumbs/page/{n}"))
        timed("A warm like", lambda n: host.put(f"/thumbs/page/{n}"))
        timed("Closing it", lambda n: host.put(f"/items/page/{n}", json={"open": False}))
        timed("A refused like, cold", lambda n: host.put(f"/thumbs/page/{n}"), 409)
        timed("A refused like, warm", lambda n: host.put(f"/thumbs/page/{n}"), 409)


def events(figures: Figures) -> None:
    from django.test import override_settings

    from thumbs.events import deliver_due, outbox
    from thumbs.values.items import Item
    from thumbs.values.records import LIKE, Record

    with Server(("127.0.0.1", 0), SlowReceiver) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        with override_settings(
            THUMBS_WEBHOOK_URL=f"http://127.0.0.1:{server.server_port}/",
            THUMBS_WEBHOOK_SECRET=f"whsec_{b64encode(secrets.token_bytes(32)).decode()}",
        ):
            for size in 4000, EVENTS:
                now = time.time_ns() // 1000
                pairs = ((Item.of("page", n % 80), str(n // 80)) for n in range(size))
                outbox.record([Record(*pair, LIKE, now) for pair in pairs])
                started, cpu = time.perf_counter(), time.process_time()
                sent = deliver_due(budget=30)
                name = f"{size:,} events to a receiver that takes 1 s"
                figures.add(f"{name}, a second", sent / (time.perf_counter() - started))
                figures.add(f"{name}, CPU µs each", (time.process_time() - cpu) / sent * 1e6)
        server.shutdown()


def run(stack: Stack, figures: Figures, rows: int) -> None:
    stack.pause_sync()
    items(stack, figures, rows // 2)
    events(figures)
