"""A receiver that is small, slow or away still gets every event, each pair's in order."""

from base64 import b64encode
from collections import defaultdict
from datetime import timedelta
from itertools import count
from threading import Barrier, BrokenBarrierError

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission
from django.core.management import CommandError, call_command
from django.utils import timezone

from tests.receiver import receiver
from thumbs.events import deliver_due, delivery, outbox, payloads
from thumbs.events.waves import MOST_CALLS, Pace
from thumbs.models import DeadLetter, EventBatch
from thumbs.ops.status import status
from thumbs.values.items import Item
from thumbs.values.records import LIKE, UNLIKE, Record

LETTERS = "/admin/thumbs/deadletter/"


@pytest.fixture
def hook(settings):
    with receiver() as server:
        settings.THUMBS_WEBHOOK_URL = f"http://{server.address}/"
        settings.THUMBS_WEBHOOK_SECRET = "whsec_" + b64encode(bytes(32)).decode()
        yield server


@pytest.fixture
def record(alice):
    stamps = count(1_800_000_000_000_001, 1000)

    def queue(ids, kind=LIKE):
        outbox.record([Record(Item.of("clip", n), str(alice.pk), kind, next(stamps)) for n in ids])

    return queue


def heard(hook):
    return [event for call in hook.taken for event in call.json["events"]]


def assert_each_once_and_in_order(hook, total):
    assert len({event["id"] for event in heard(hook)}) == len(heard(hook)) == total
    times = defaultdict(list)
    for event in heard(hook):
        times[event["item_id"]].append(event["time"])
    assert all(each == sorted(each) for each in times.values())
    assert not EventBatch.objects.exists()


def retry_now():
    EventBatch.objects.update(due_at=timezone.now())
    return deliver_due(budget=60)


def give_up(hook):
    hook.answer = lambda _call: 503
    deliver_due()
    EventBatch.objects.update(attempts=len(delivery.BACKOFF))
    retry_now()
    hook.answer = lambda _call: 200


@pytest.mark.parametrize("prefix", ["", "赞" * 196, '"' * 196])
def test_no_call_reaches_64_kb(hook, record, prefix):
    record(f"{prefix}{n}" for n in range(500))
    retry_now()
    assert 50_000 < max(call.size for call in hook.taken) < 64_000
    assert_each_once_and_in_order(hook, 500)


def test_a_413_halves_the_calls_with_no_wait(hook, record):
    hook.answer = lambda call: 413 if call.size > 10_000 else 200
    record(range(300))
    record(range(300), UNLIKE)
    assert deliver_due(budget=60) == 600
    assert len(hook.refused) == 3
    assert len({call.id for call in hook.taken + hook.refused}) == len(hook.taken) + 3
    assert_each_once_and_in_order(hook, 600)


def test_a_413_for_one_event_is_a_failure(hook, record):
    hook.answer = lambda _call: 413
    record(range(4))
    assert (deliver_due(budget=60), EventBatch.objects.get().attempts) == (0, 1)


def test_a_backlog_goes_in_calls_at_the_same_time_that_share_no_pair(hook, record, monkeypatch):
    def answer(call):
        try:
            together.append({event["item_id"] for event in call.json["events"]})
            if len(together) <= barrier.parties:
                barrier.wait(8)
        except BrokenBarrierError:
            return 500
        return 200

    monkeypatch.setattr("thumbs.events.destinations.Pace", lambda: Pace(calls=3))
    together, barrier, hook.answer = [], Barrier(3), answer
    for kind in (LIKE, UNLIKE, LIKE):
        record(range(400), kind)
    assert deliver_due(budget=60) == 1200
    assert sum(map(len, together[:3])) == len(set().union(*together[:3]))
    assert_each_once_and_in_order(hook, 1200)


def test_one_pairs_long_history_keeps_its_order(hook, record):
    record([1, 2] * 500)
    retry_now()
    assert max(call.size for call in hook.taken) < 64_000
    assert_each_once_and_in_order(hook, 1000)


def test_many_small_batches_share_a_call(hook, record):
    for n in range(60):
        record([n % 7])
    deliver_due()
    assert len(hook.taken) == 1
    assert_each_once_and_in_order(hook, 60)


def test_only_the_call_that_failed_is_repeated(hook, record, monkeypatch):
    monkeypatch.setattr("thumbs.events.destinations.Pace", lambda: Pace(calls=8))
    hook.answer = lambda call: 500 if "400" in [e["item_id"] for e in call.json["events"]] else 200
    record(range(1000))
    assert 0 < deliver_due() < 1000
    record([400], UNLIKE)
    hook.answer = lambda _call: 200
    retry_now()
    assert hook.refused == [hook.taken[-2]]
    assert_each_once_and_in_order(hook, 1001)


@pytest.mark.parametrize(
    ("seconds", "settled"), [(lambda _calls: 1, MOST_CALLS), (lambda calls: 3 * calls, 2)]
)
def test_the_calls_at_once_settle_at_what_the_receiver_answers_in_time(seconds, settled):
    pace = Pace()
    for _ in range(3):
        assert seconds(pace.calls) < 10
        pace.answered(pace.calls, seconds(pace.calls) / 10)
    pace.answered(1, seconds(1) / 10)
    assert pace.calls == settled


def test_a_second_deliverer_drops_nothing_that_the_first_joined(hook, record):
    def meanwhile(_events, _deadline):
        record([2])
        queue = EventBatch.objects.order_by("pk")
        delivery._join(queue, queue.first())
        return ()

    record([1])
    delivery.deliver_alone("webhook", meanwhile, 0)
    deliver_due()
    assert_each_once_and_in_order(hook, 2)


def test_the_status_and_the_admin_show_the_age_of_the_outbox(hook, record, admin_client):
    assert status().outbox_age_seconds == 0
    record([1])
    EventBatch.objects.update(created_at=timezone.now() - timedelta(minutes=10))
    assert status().outbox_age_seconds >= 600
    assert "Events have waited 10 minutes" in admin_client.get("/admin/thumbs/sync/").text
    deliver_due()
    assert status().outbox_age_seconds == 0


def test_resent_events_go_ahead_of_those_that_wait(hook, record, capsys):
    record(range(600))
    give_up(hook)
    buried = {e.id for each in DeadLetter.objects.all() for e in payloads.load(each.record)}
    record([0, 599], UNLIKE)
    call_command("resend_thumb_events")
    retry_now()
    assert "queued again: 600." in capsys.readouterr().out
    assert buried < {event["id"] for event in heard(hook)}
    assert not DeadLetter.objects.exists()
    assert_each_once_and_in_order(hook, 602)


def test_the_command_resends_only_what_it_is_asked_to(hook, record):
    record([1])
    give_up(hook)
    call_command("resend_thumb_events", "webhook", "--since", "2999-01-01")
    with pytest.raises(CommandError, match="not in use"):
        call_command("resend_thumb_events", "stream")
    assert (DeadLetter.objects.count(), hook.taken) == (1, [])


def test_staff_resend_events_and_it_is_logged(hook, record, client, make_user):
    def resend():
        keys = list(DeadLetter.objects.values_list("pk", flat=True))
        form = {"action": "resend_events", "_selected_action": keys}
        return client.post(LETTERS, form, follow=True).text

    record([1, 2])
    give_up(hook)
    DeadLetter.objects.create(record="blog:1:1", cause="webhook: a change, not events")
    staff = make_user(is_staff=True)
    staff.user_permissions.add(Permission.objects.get(codename="view_deadletter"))
    client.force_login(staff)
    resend()
    assert DeadLetter.objects.count() == 2

    staff.user_permissions.add(Permission.objects.get(codename="change_deadletter"))
    page = resend()
    assert "Events queued again: 2." in page
    assert "Only events" in page
    assert (LogEntry.objects.get().user, DeadLetter.objects.get().kind) == (staff, "change")
    assert deliver_due() == 2
