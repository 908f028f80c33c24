"""The webhook and the stream, and the settings that lead to them."""

import json
import re
from base64 import b64encode
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread

import pytest
from django.utils import timezone

from thumbs.events import check_settings, deliver_due, delivery, destinations, outbox
from thumbs.models import DeadLetter, EventBatch
from thumbs.signals import thumb_changed
from thumbs.values.items import Item
from thumbs.values.records import LIKE, Record

SECRET = "whsec_" + b64encode(bytes(range(32))).decode()
STAMP = 1_800_000_000_000_001

GUIDE = Path(__file__).parents[2] / "docs" / "events.md"


def example(name):
    """Give a function as the guide prints it."""
    blocks, names = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL), {}
    exec(next(block for block in blocks if f"def {name}(" in block), names)
    return names[name]


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        events = example("read_events")(SECRET, body, dict(self.headers))
        self.server.calls.append((self.headers["webhook-id"], events))
        if self.server.status is None:
            self.server.stopping.wait()
            return
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def hook(settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.calls, server.status, server.stopping = [], 204, Event()
        settings.THUMBS_WEBHOOK_URL = f"http://127.0.0.1:{server.server_port}/hook"
        settings.THUMBS_WEBHOOK_SECRET = SECRET
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.stopping.set()
        server.shutdown()


@pytest.fixture
def stream(settings, redis_server):
    settings.THUMBS_STREAM_URL = redis_server.url
    with redis_server.connect() as client:
        yield lambda: [event for _, event in example("read_stream")(client)]


def record(user, *item_ids):
    outbox.record([Record(Item.of("blog", each), str(user.pk), LIKE, STAMP) for each in item_ids])


def retry_now():
    EventBatch.objects.update(due_at=timezone.now())
    return deliver_due()


def test_the_webhook_and_the_stream_get_the_same_event(hook, stream, make_user):
    user = make_user("小明")
    record(user, 7)
    assert deliver_due() == 2
    ((_, events),) = hook.calls
    assert events == stream()
    assert events == [
        {
            "id": events[0]["id"],
            "type": "thumb.liked",
            "item_type": "blog",
            "item_id": "7",
            "user": {"id": str(user.pk), "username": "小明"},
            "time": "2027-01-15T08:00:00.000001Z",
        }
    ]
    assert not EventBatch.objects.exists()


def test_the_guides_receiver_hears_a_like(alice, capsys):
    receiver = example("on_thumb")
    record(alice, 7)
    deliver_due()
    thumb_changed.disconnect(receiver)
    assert capsys.readouterr().out == f"{alice.pk} likes blog 7\n"


@pytest.mark.parametrize("status", [500, 404, 307, None])
def test_a_failed_call_is_repeated_later_and_in_order(hook, alice, status, monkeypatch):
    record(alice, 1)
    record(alice, 2)
    hook.status = status
    with monkeypatch.context() as patch:
        patch.setattr(destinations, "TIMEOUT", 0.5)
        assert (deliver_due(), deliver_due()) == (0, 0)
    hook.status = 200
    assert retry_now() == 2
    first, repeat, second = hook.calls
    assert first == repeat
    assert second[0] != first[0]
    assert second[1][0]["item_id"] == "2"


def test_a_day_of_failures_makes_a_dead_letter(hook, alice):
    hook.status = 503
    record(alice, 1)
    record(alice, 2)
    waited = timedelta()
    for _ in delivery.BACKOFF:
        retry_now()
        waited += EventBatch.objects.earliest("pk").due_at - timezone.now()
    assert round(waited / timedelta(hours=1)) == 24
    assert not DeadLetter.objects.exists()
    retry_now()
    letter = DeadLetter.objects.get()
    assert (letter.kind, letter.cause) == ("events", "webhook: HTTP 503")
    assert json.loads(letter.record)["events"] == hook.calls[0][1]
    hook.status = 200
    assert deliver_due() == 1


def test_the_queue_of_a_dead_webhook_does_not_grow_for_ever(hook, alice, monkeypatch):
    monkeypatch.setattr(delivery, "BURIED_AT_ONCE", 2)
    hook.status = 503
    record(alice, 0)
    EventBatch.objects.update(attempts=len(delivery.BACKOFF))
    record(alice, 1)
    record(alice, 2)
    EventBatch.objects.update(created_at=timezone.now() - timedelta(days=2))
    record(alice, 3)
    deliver_due()
    deliver_due()
    assert DeadLetter.objects.count() == 3
    assert EventBatch.objects.get().attempts == 0


def test_a_dead_stream_does_not_hold_up_the_webhook(hook, alice, settings, tmp_path):
    settings.THUMBS_STREAM_URL = f"unix://{tmp_path}/absent"
    record(alice, 1)
    assert deliver_due() == len(hook.calls) == 1
    assert list(EventBatch.objects.values_list("destination", "attempts")) == [("stream", 1)]


def test_nothing_is_sent_unsigned(hook, alice, settings):
    settings.THUMBS_WEBHOOK_SECRET = ""
    record(alice, 1)
    assert (deliver_due(), hook.calls, EventBatch.objects.count()) == (0, [], 1)


def test_the_stream_is_capped(stream, alice, settings):
    settings.THUMBS_STREAM_LENGTH = 100
    record(alice, *range(1000))
    deliver_due()
    assert 100 <= len(stream()) <= 200
    assert stream()[-1]["item_id"] == "999"


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("WEBHOOK_URL", "127.0.0.1/hook", "E101"),
        ("WEBHOOK_URL", "http://127.0.0.1:port", "E101"),
        ("WEBHOOK_SECRET", "", "E102"),
        ("WEBHOOK_SECRET", "whsec_c2hvcnQ=", "E102"),
        ("WEBHOOK_SECRET", "a long pass phrase, which is not in base64 at all", "E102"),
        ("STREAM_URL", "127.0.0.1", "E103"),
        ("STREAM_LENGTH", 0, "E104"),
    ],
)
def test_bad_settings_are_refused(hook, stream, settings, name, value, error):
    assert check_settings() == []
    setattr(settings, f"THUMBS_{name}", value)
    assert [message.id for message in check_settings()] == [f"thumbs.{error}"]
