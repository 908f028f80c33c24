"""Each stored change gives one event, which the signal carries."""

from threading import Thread

import pytest
from django.db import connection, transaction
from django.utils import timezone

from tests.likes import assert_settled, sync
from thumbs import services
from thumbs.events import deliver_due, destinations, outbox, payloads
from thumbs.models import DeadLetter, EventBatch
from thumbs.ops import jobs
from thumbs.signals import thumb_changed
from thumbs.values.items import Item
from thumbs.values.records import LIKE, Record

STAMP = 1_800_000_000_000_000


@pytest.fixture
def listen():
    receivers = []

    def connect(handle):
        receivers.append(lambda event, **_: handle(event))
        thumb_changed.connect(receivers[-1])

    yield connect
    for receiver in receivers:
        thumb_changed.disconnect(receiver)


@pytest.fixture
def heard(listen):
    events = []
    listen(events.append)
    return events


def record(user, size):
    outbox.record([Record(Item.of("blog", n), str(user.pk), LIKE, STAMP) for n in range(size)])


@pytest.mark.with_redis
def test_ten_toggles_in_a_slice_give_one_event(heard, alice, blog):
    services.like(alice, "blog", blog.pk)
    for _ in range(5):
        services.unlike(alice, "blog", blog.pk)
        before = timezone.now()
        services.like(alice, "blog", blog.pk)
    after = timezone.now()
    sync()
    assert heard == []
    assert (deliver_due(), deliver_due()) == (1, 0)
    (event,) = heard
    assert (event.type, event.item_type, event.item_id) == ("thumb.liked", "blog", str(blog.pk))
    assert event.user == {"id": str(alice.pk), "username": "alice"}
    assert before <= event.time <= after


@pytest.mark.with_redis
def test_only_real_changes_give_events(heard, alice, bob, blog):
    services.like(bob, "blog", blog.pk)
    services.unlike(bob, "blog", blog.pk)
    for change in (services.like, services.like, services.unlike, services.unlike):
        change(alice, "blog", blog.pk)
        sync()
    deliver_due()
    assert [(e.user["username"], e.liked) for e in heard] == [("alice", True), ("alice", False)]


def test_a_hosts_user_has_their_external_id_until_deleted(heard, make_user, blog):
    user = make_user("ext:u-1", external_id="u-1")
    pk = str(user.pk)
    services.like(user, "blog", blog.pk)
    sync()
    deliver_due()
    user.delete()
    sync()
    deliver_due()
    assert [(event.type, event.user) for event in heard] == [
        ("thumb.liked", {"id": pk, "username": "ext:u-1", "external_id": "u-1"}),
        ("thumb.unliked", {"id": pk}),
    ]


def test_with_no_destination_a_chunk_costs_one_lookup(alice, django_assert_num_queries):
    with django_assert_num_queries(1):
        record(alice, 1001)
        assert deliver_due() == 0


def test_events_roll_back_with_their_transaction(heard, alice):
    with transaction.atomic():
        record(alice, 1)
        transaction.set_rollback(True)
    assert deliver_due() == 0


def test_batches_keep_their_order_and_ids_are_unique(heard, alice):
    record(alice, 1001)
    assert EventBatch.objects.count() == 3
    deliver_due()
    assert [event.item_id for event in heard] == [str(n) for n in range(1001)]
    assert len({event.id for event in heard}) == 1001


def test_a_raising_receiver_blocks_and_loses_nothing(listen, alice):
    heard = []
    listen(lambda event: 1 / int(event.item_id))
    listen(heard.append)
    record(alice, 3)
    deliver_due()
    assert len(heard) == 3
    letter = DeadLetter.objects.get(kind="events")
    assert [event.id for event in payloads.load(letter.record)] == [heard[0].id]
    assert "ZeroDivisionError" in letter.cause


def test_a_run_out_of_time_stops_within_a_batch_and_repeats_nothing(heard, alice):
    record(alice, 3)
    assert (deliver_due(budget=0), deliver_due()) == (1, 2)
    assert [event.item_id for event in heard] == ["0", "1", "2"]


def test_a_deliverer_that_dies_leaves_the_same_events(listen, heard, alice):
    def die_once(event):
        if len(heard) == 1:
            raise SystemExit

    listen(die_once)
    record(alice, 2)
    with pytest.raises(SystemExit):
        deliver_due()
    assert deliver_due() == 2
    assert heard[0] == heard[1]


def test_a_busy_receiver_holds_up_no_sync_and_shares_no_batch(listen, heard, alice, bob, blog):
    meanwhile = []

    def other_worker():
        services.like(bob, "blog", blog.pk)
        sync()
        meanwhile.append(deliver_due())
        connection.close()

    def wait_for_other_worker(event):
        if event.user["username"] == "alice":
            thread = Thread(target=other_worker)
            thread.start()
            thread.join(20)

    listen(wait_for_other_worker)
    services.like(alice, "blog", blog.pk)
    sync()
    deliver_due(budget=60)
    assert meanwhile == [0]
    assert [event.user["username"] for event in heard] == ["alice", "bob"]
    assert_settled(blog, alice, bob)


def test_a_user_deleted_during_a_batch_is_not_named_in_the_rest(listen, heard, alice, monkeypatch):
    monkeypatch.setattr(destinations, "NAMES_LIFE", 0)
    listen(lambda _: type(alice).objects.filter(pk=alice.pk).delete())
    record(alice, 2)
    deliver_due()
    assert [event.user.get("username") for event in heard] == ["alice", None]


def test_a_receivers_error_leaves_no_name_in_the_dead_letter(listen, alice):
    listen(lambda event: {}[event.user["username"]])
    record(alice, 1)
    deliver_due()
    alice.delete()
    letter = DeadLetter.objects.get()
    assert "KeyError" in letter.cause
    assert "alice" not in letter.cause + letter.record


def test_a_process_without_the_receiver_loses_no_event(listen, alice, blog):
    def receiver(**_):
        pass

    thumb_changed.connect(receiver)
    jobs.sync_all()
    thumb_changed.disconnect(receiver)
    services.like(alice, "blog", blog.pk)
    jobs.sync_all()
    heard = []
    listen(heard.append)
    deliver_due()
    assert [event.item_id for event in heard] == [str(blog.pk)]
