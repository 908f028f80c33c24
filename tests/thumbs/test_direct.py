"""What only direct mode does. `--direct` runs the other tests in it."""

import re
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import nullcontext, suppress
from datetime import timedelta
from random import Random

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import connection, connections, transaction
from django.db.models.signals import post_delete
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django_celery_beat.models import PeriodicTask

from tests.likes import assert_settled, stored_likers
from tests.transfer import csv_of, run
from thumbs import selectors, services
from thumbs.admin import chart
from thumbs.cache import direct
from thumbs.db.locks import writing
from thumbs.events import courier, delivery, outbox
from thumbs.models import Board, Compensation, Deletion, EventBatch, Removal, Thumb, UnrankedChange
from thumbs.ops import jobs, moderation, schedules
from thumbs.signals import thumb_changed
from thumbs.sync import tops
from thumbs.transfer import importing
from thumbs.transfer.clock import Clock
from thumbs.values.rankings import EVER, Ranking
from thumbs.values.times import day_of
from thumbsite.dev.waiting import wait_for


@pytest.fixture(autouse=True)
def _direct(settings, redis):
    settings.THUMBS_CACHE = None
    yield
    assert not redis.keys()


@pytest.fixture
def _no_courier():
    """Here it works as in production."""


@pytest.fixture
def heard():
    events = []

    def receiver(event, **_):
        events.append((event.item_id, event.liked))

    thumb_changed.connect(receiver)
    yield events
    thumb_changed.disconnect(receiver)


def in_threads(work, arguments):
    def alone(argument):
        try:
            return work(argument)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(6) as pool:
        return list(pool.map(alone, arguments))


def test_a_like_is_stored_and_ranked_at_once(alice, blog):
    assert (services.like(alice, blog).count, selectors.state(alice, blog).live) == (1, True)
    assert_settled(blog, alice)
    assert [each.count for each in selectors.ranking(alice, "blog", period="week")] == [1]


def test_a_repeated_like_keeps_its_time(alice, blog):
    services.like(alice, blog)
    row = Thumb.objects.values().get()
    assert not services.like(alice, blog).changed
    assert Thumb.objects.values().get() == row


def test_a_rollback_takes_likes_deletions_and_events_with_it(alice, bob, blog, heard):
    services.like(bob, blog)
    with suppress(KeyError), transaction.atomic():
        assert services.like(alice, blog).count == 2
        type(bob).objects.filter(pk=bob.pk).delete()
        assert selectors.state(alice, blog).count == 1
        raise KeyError
    assert_settled(blog, bob)
    assert heard == [(str(blog.pk), True)]


def test_a_user_and_an_item_of_the_same_transaction_can_be_liked(make_user, make_blog):
    with transaction.atomic():
        services.like(user := make_user(), blog := make_blog())
    assert_settled(blog, user)


def test_concurrent_likes_each_get_their_own_count(make_user, blog):
    users = [make_user() for _ in range(20)]
    outcomes = in_threads(lambda user: services.like(user, blog), [u for u in users for _ in "12"])
    assert sorted(each.count for each in outcomes if each.changed) == [*range(1, 21)]
    assert_settled(blog, *users)


def test_concurrent_writes_transactions_and_deletions_leave_no_drift(make_user, make_blog):
    users, blogs = [make_user() for _ in range(4)], [make_blog() for _ in range(4)]
    services.like(users[0], blogs[0])

    def act(seed):
        pick, net = Random(seed).choice, 0
        with transaction.atomic() if seed % 3 == 0 else nullcontext():
            for blog in sorted((pick(blogs) for _ in "123"), key=lambda each: each.pk):
                outcome = pick([services.like, services.unlike])(pick(users), blog)
                net += outcome.changed * (1 if outcome.liked else -1)
        if seed % 5 == 0:
            services.like(users[0], doomed := make_blog())
            doomed.delete()
        return net

    assert 1 + sum(in_threads(act, range(40))) == Thumb.objects.count()
    assert jobs.compensate(dry_run=True).drifted == 0


def test_deletions_and_removals_need_no_worker(alice, bob, make_user, make_blog):
    kept, doomed, carol = make_blog(), make_blog(), make_user()
    for user in (alice, bob, carol):
        services.like(user, kept)
        services.like(user, doomed)
    doomed.delete()
    bob.delete()
    assert moderation.begin_removal(carol, budget=0) == (1, True)
    assert_settled(kept, alice)
    assert (Thumb.objects.count(), Deletion.objects.count(), Removal.objects.count()) == (1, 0, 0)


def discussed(blog, user, comments):
    for row in [blog, *(blog.comments.create(author=user, content="Hi") for _ in range(comments))]:
        services.like(user, row._meta.model_name, row.pk)
    return blog


def test_a_cascade_removes_its_likes_together_before_it_commits(alice, make_blog):
    def queries_on_likes(blog):
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            blog.delete()
            assert not Thumb.objects.exists()
            assert not Deletion.objects.exists()
        table = Thumb._meta.db_table
        return sum(bool(re.search(rf"\b{table}\b", each["sql"])) for each in queries)

    few = queries_on_likes(discussed(make_blog(), alice, 1))
    assert queries_on_likes(discussed(make_blog(), alice, 9)) <= few
    assert jobs.compensate(dry_run=True).drifted == 0


def test_a_cascade_that_failed_can_be_tried_again(alice, make_blog):
    kept, blog = make_blog(), discussed(make_blog(), alice, 3)

    def fail(**_):
        raise ValueError("Not yet.")

    post_delete.connect(fail, blog.comments.model)
    try:
        with pytest.raises(ValueError, match="Not yet"):
            blog.delete()
    finally:
        post_delete.disconnect(fail, blog.comments.model)
    saved = blog.comments.last()
    blog.comments.filter(pk=saved.pk).update(blog=kept)
    blog.delete()
    assert list(Thumb.objects.values_list("item_type", "item_id")) == [("comment", str(saved.pk))]
    assert not Deletion.objects.exists()


def test_an_unlike_between_an_imports_batches_stands(alice, bob, blog, monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 1)
    rows = csv_of(*((user.pk, "blog", blog.pk) for user in (alice, bob)))
    for _ in importing.import_likes(rows.splitlines(keepends=True), clock=Clock()):
        services.unlike(bob, blog)
    assert_settled(blog, alice)


@pytest.mark.parametrize("every", [1, 10**9])
def test_a_busy_week_is_exact_at_each_read(make_user, make_blog, monkeypatch, every):
    monkeypatch.setattr(tops, "SMALL", 3)
    monkeypatch.setattr(Board, "SLACK", 1)
    users, blogs, dice = [make_user() for _ in "123"], [make_blog() for _ in "123456"], Random(1)
    for blog in blogs:
        services.like(users[0], blog)
    monkeypatch.setattr(direct, "RANK_EVERY", every)
    today = day_of(timezone.now()) + timedelta(1)  # Whose week holds even if midnight comes.
    week, ever = Ranking("blog", "week", today), Ranking("blog", "all", EVER)
    for _ in range(25):
        with transaction.atomic():
            dice.choice([services.like, services.unlike])(dice.choice(users), dice.choice(blogs))
            assert tops.first(week, 2) == tops.first(ever, 2)
        assert tops.first(week, 2) == tops.first(ever, 2)
    assert every > 1 or not UnrankedChange.objects.exists()
    assert Board.objects.exists()


def test_a_hot_item_is_never_read_from_memory(alice, blog):
    for _ in range(30):
        selectors.state(AnonymousUser(), blog)
    services.like(alice, blog)
    assert selectors.state(AnonymousUser(), blog).count == 1


def test_a_receiver_may_like_in_its_turn(alice, bob, blog, heard, monkeypatch):
    monkeypatch.setattr(courier, "PAUSE", 0.01)

    def second(**_):
        services.like(bob, blog)

    thumb_changed.connect(second)
    services.like(alice, blog)
    wait_for(lambda: not EventBatch.objects.exists())
    assert len(heard) == 2
    assert stored_likers(blog.pk) == [alice.pk, bob.pk]


def test_a_destination_that_fails_is_tried_again_with_no_worker(alice, blog, settings, monkeypatch):
    calls = []

    def flaky(_pace, events, _deadline):
        calls.append(len(events))
        if len(calls) == 1:
            raise delivery.Undelivered("HTTP 500", events)
        return ()

    monkeypatch.setattr("thumbs.events.destinations._to_webhook", flaky)
    monkeypatch.setattr(delivery, "BACKOFF", (0.01,))
    monkeypatch.setattr(courier, "PAUSE", 0.01)
    settings.THUMBS_WEBHOOK_URL = "http://localhost/unused"
    services.like(alice, blog)
    wait_for(lambda: not EventBatch.objects.exists())
    assert calls == [1, 1]


def test_a_projects_tests_send_events_to_its_receivers_alone(alice, blog, heard, settings):
    settings.THUMBS_LIVE_TESTS = False
    settings.THUMBS_STREAM_URL = settings.CACHES["thumbs"]["LOCATION"]
    services.like(alice, blog)
    wait_for(lambda: not EventBatch.objects.exists())
    assert (len(heard), outbox.in_use()) == (1, ["signal"])


def test_each_process_limits_its_own_requests(api, alice, blog, settings):
    settings.THUMBS_USER_RATE = "2/min"
    client = api(alice)
    assert [client.put(f"/thumbs/blog/{blog.pk}").status_code for _ in "123"] == [200, 200, 429]


def test_the_charts_total_and_a_requested_compensation_need_no_worker(
    alice, bob, blog, admin_client
):
    services.like(alice, blog)
    assert chart.likes_per_day().total == 1
    services.like(bob, blog)
    admin_client.post("/admin/thumbs/compensation/run/")
    wait_for(Compensation.objects.completed().exists)
    assert chart.likes_per_day().total == 2


def test_running_the_periodic_task_compensates(admin_client):
    schedules.install()
    task = PeriodicTask.objects.get(name="thumbs: nightly compensation")
    form = {"action": "run_tasks", "_selected_action": task.pk}
    admin_client.post("/admin/django_celery_beat/periodictask/", form)
    wait_for(Compensation.objects.completed().exists)


def test_the_status_and_the_admin_miss_no_redis(alice, blog, admin_client):
    services.like(alice, blog)
    status = run("thumb_status")
    assert (status.failed, "none (direct mode)" in status.out) == ("", True)
    for page in ("dashboard", "sync", "thumb"):
        text = admin_client.get(f"/admin/thumbs/{page}/").text
        assert "errornote" not in text
        assert "Redis is" not in text
    assert admin_client.get("/readyz").json()["status"] == "ok"
    assert "direct mode" in run("rebuild_thumbs").failed


@pytest.mark.database("sqlite")
def test_an_import_outwaits_sqlites_timeout(alice, blog):
    def import_impatiently():
        connection.cursor().execute("PRAGMA busy_timeout = 0")
        rows = csv_of((alice.pk, "blog", blog.pk)).splitlines(keepends=True)
        try:
            return sum(each.good for each in importing.import_likes(rows, clock=Clock()))
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        with writing():
            imported = pool.submit(import_impatiently)
            assert not wait([imported], timeout=0.3).done
        assert imported.result() == 1
    assert_settled(blog, alice)
