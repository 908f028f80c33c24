"""The webhook and the stream, and the settings that lead to them."""

import json
import re
import socket
from base64 import b64encode
from contextlib import suppress
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import override_settings
from django.utils import timezone
from standardwebhooks import Webhook

from thumbs import services
from thumbs.events import check_settings, deliver_due, delivery, destinations, outbox, payloads
from thumbs.models import DeadLetter, EventBatch
from thumbs.ops import alerts
from thumbs.signals import thumb_changed
from thumbs.values.items import Item
from thumbs.values.records import LIKE, Record
from users import external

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
        if self.server.dribble:
            self.wfile.write(self.server.dribble[0])
            with suppress(OSError):
                for _ in range(300):  # Then it succeeds, so that a client with no limit shows.
                    self.wfile.write(self.server.dribble[1])
                    self.server.stopping.wait(0.05)
                self.wfile.write(self.server.dribble[2])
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
        server.dribble = None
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
        client.flushall()  # With `--cluster`, nothing else does.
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
    hook.status = status
    with monkeypatch.context() as patch:
        patch.setattr(destinations, "TIMEOUT", 0.5)
        assert (deliver_due(), deliver_due()) == (0, 0)
    record(alice, 2)
    hook.status = 200
    assert retry_now() == 2
    first, repeat, second = hook.calls
    assert first == repeat
    assert second[0] != first[0]
    assert second[1][0]["item_id"] == "2"


def test_a_day_of_failures_makes_a_dead_letter(hook, alice):
    hook.status = 503
    record(alice, 1)
    waited = timedelta()
    for _ in delivery.BACKOFF:
        retry_now()
        waited += EventBatch.objects.earliest("pk").due_at - timezone.now()
    record(alice, 2)
    # As a clock that has jumped ahead sees it.
    EventBatch.objects.update(created_at=timezone.now() - timedelta(days=2))
    assert round(waited / timedelta(hours=1)) == 24
    assert not DeadLetter.objects.exists()
    retry_now()
    letter = DeadLetter.objects.get()
    assert (letter.kind, letter.cause) == ("events", "webhook: HTTP 503")
    (event,) = hook.calls[0][1]
    assert json.loads(letter.record)["events"] == [event | {"user": {"id": str(alice.pk)}}]
    hook.status = 200
    assert deliver_due() == 1


def test_the_queue_of_a_dead_webhook_does_not_grow_for_ever(hook, alice, monkeypatch):
    monkeypatch.setattr(delivery, "BURIED_AT_ONCE", 2)
    hook.status = 503
    monkeypatch.setattr(delivery, "JOINED_LENGTH", 0)
    for item_id in range(3):
        record(alice, item_id)
    deliver_due()
    EventBatch.objects.filter(attempts=1).update(attempts=len(delivery.BACKOFF))
    record(alice, 3)
    retry_now()
    deliver_due()
    assert sum(len(payloads.load(each.record)) for each in DeadLetter.objects.all()) == 3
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


@pytest.fixture
def resolver(hook, settings, monkeypatch):
    """Give the webhook a host name, and call a function whenever that is looked up."""
    settings.THUMBS_WEBHOOK_URL = f"http://localhost:{hook.server_port}/hook"
    real = socket.getaddrinfo

    def install(meanwhile):
        def look_up(_host, *args, **kwargs):
            meanwhile()
            return real("127.0.0.1", *args, **kwargs)

        monkeypatch.setattr(socket, "getaddrinfo", look_up)

    return install


@pytest.mark.parametrize(
    "dribble",
    [
        (b"", b"HTTP/1.1 102 Processing\r\n\r\n", b"HTTP/1.1 204 OK\r\n\r\n"),
        (b"HTTP/1.1 204 OK\r\nSlow: ", b"x", b"\r\n\r\n"),
    ],
    ids=["102", "headers"],
)
def test_a_call_that_dribbles_is_cut_off(hook, alice, monkeypatch, dribble):
    monkeypatch.setattr(destinations, "TIMEOUT", 0.5)
    hook.dribble = dribble
    record(alice, 1)
    assert (deliver_due(), EventBatch.objects.get().attempts) == (0, 1)


def test_a_call_is_cut_off_while_its_host_is_looked_up(hook, resolver, alice, monkeypatch):
    monkeypatch.setattr(destinations, "TIMEOUT", 0.2)
    answers = []
    resolver(lambda: answers.append(hook.stopping.wait(15)))
    record(alice, 1)
    assert (deliver_due(), EventBatch.objects.get().attempts, answers) == (0, 1, [])


@pytest.mark.parametrize(
    ("setting", "scheme", "start"),
    [("WEBHOOK", "https", b"\x16\x03\x03\x10\x00"), ("STREAM", "redis", b"+")],
)
def test_a_handshake_that_dribbles_is_cut_off(alice, settings, monkeypatch, setting, scheme, start):
    def dribble():
        with server.accept()[0] as client, suppress(OSError):
            client.sendall(start)
            for _ in range(300):
                client.sendall(b"x")
                done.wait(0.05)
            finished.set()

    monkeypatch.setattr(destinations, "TIMEOUT", 0.5)
    done, finished = Event(), Event()
    with socket.create_server(("127.0.0.1", 0)) as server:
        setattr(
            settings, f"THUMBS_{setting}_URL", f"{scheme}://127.0.0.1:{server.getsockname()[1]}"
        )
        settings.THUMBS_WEBHOOK_SECRET = SECRET
        Thread(target=dribble, daemon=True).start()
        record(alice, 1)
        assert (deliver_due(), finished.is_set()) == (0, False)
        done.set()


@pytest.mark.parametrize("step", [timedelta(hours=-1), timedelta(days=-400)])
def test_a_clock_that_steps_back_holds_up_no_event(hook, alice, monkeypatch, step):
    hook.status = 503
    record(alice, 1)
    record(alice, 2)
    deliver_due()
    hook.status = 200
    earlier = timezone.now() + step
    monkeypatch.setattr(timezone, "now", lambda: earlier)
    monkeypatch.setattr(Webhook, "verify", lambda _self, body, _headers: json.loads(body))
    assert deliver_due() == 2


def test_an_erased_user_is_not_named_in_what_waited(hook, stream, make_user, bob):
    user = make_user("ext:u-1", external_id="u-1")
    record(user, 1)
    record(bob, 1)
    external.erase("u-1")
    assert not EventBatch.objects.filter(payload__contains="u-1").exists()
    deliver_due()
    people = [{"id": str(user.pk)}, {"id": str(bob.pk), "username": "bob"}]
    assert [event["user"] for event in hook.calls[0][1]] == people
    assert [event["user"] for event in stream()] == people


def test_a_user_erased_while_the_call_connects_is_not_named(hook, resolver, make_user):
    def erase():
        thread = Thread(target=lambda: (external.erase("u-1"), connection.close()))
        thread.start()
        thread.join()

    user = make_user("ext:u-1", external_id="u-1")
    record(user, 1)
    resolver(erase)
    assert deliver_due() == 1
    assert [events[0]["user"] for _, events in hook.calls] == [{"id": str(user.pk)}]


def without_destinations():
    return override_settings(THUMBS_WEBHOOK_URL="", THUMBS_STREAM_URL="")


@pytest.mark.parametrize("command", ["migrate", "sync_thumbs"])
def test_a_process_without_the_settings_loses_no_event(hook, stream, alice, blog, command):
    call_command(command, verbosity=0)
    services.like(alice, "blog", blog.pk)
    with without_destinations():
        call_command("export_thumbs")
    assert deliver_due() == 2
    assert hook.calls[0][1] == stream()


def test_a_destination_that_nothing_serves_is_mailed_until_it_is_retired(
    hook, stream, alice, settings, mailoutbox
):
    settings.ADMINS = [("", "ops@example.com")]
    record(alice, 1)
    with without_destinations():
        alerts.check_all()
        assert mailoutbox == []
        EventBatch.objects.update(created_at=timezone.now() - timedelta(minutes=6))
        alerts.check_all()
        assert "retire_thumb_events webhook" in mailoutbox[0].body
        call_command("retire_thumb_events", "webhook")
        record(alice, 2)
    assert list(EventBatch.objects.values_list("destination", flat=True)) == ["stream"] * 2


def test_a_destination_that_is_still_set_is_not_retired(hook, alice):
    record(alice, 1)
    with pytest.raises(CommandError, match="still in use"):
        call_command("retire_thumb_events", "webhook")
    assert deliver_due() == 1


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
