"""Staff can trust the admin on a bad day: its health, its totals, its buttons and its log."""

import re
from datetime import timedelta
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Permission
from django.db import connection
from django.utils import timezone
from django_celery_beat.models import PeriodicTask
from kombu.exceptions import OperationalError

import thumbs
from blogs.models import Blog, Comment
from tests.downtime import mysql_down, redis_down
from tests.forms import filled, send, twin, visitor
from tests.likes import assert_settled, periodic_sync, stored_count, sync
from thumbs import services, tasks
from thumbs.errors import Unavailable
from thumbs.models import (
    Compensation,
    DailyCount,
    DayTotal,
    DeadLetter,
    SyncCursor,
    Thumb,
    ThumbCount,
)
from thumbs.ops import jobs, schedules
from thumbs.ops.status import status
from thumbs.sync.compensate import Compensator
from users.models import ServiceKey

THUMBS, DASHBOARD, SYNC, RUNS = (
    f"/admin/thumbs/{name}/" for name in ("thumb", "dashboard", "sync", "compensation")
)
TASKS, KEYS = "/admin/django_celery_beat/periodictask/", "/admin/users/servicekey/"
HEALTHY = "All is well."


@pytest.fixture
def liked(alice, bob, blog):
    for user in (alice, bob):
        services.like(user, "blog", blog.pk)
    sync()
    return blog


@pytest.fixture
def act_on_task(admin_client):
    schedules.install()

    def act(action, name):
        task = PeriodicTask.objects.get(name=f"thumbs: {name}")
        return admin_client.post(
            TASKS, {"action": action, "_selected_action": task.pk}, follow=True
        )

    return act


def chart_total(client):
    return client.get(DASHBOARD).context["chart"].total


@pytest.mark.with_redis
def test_a_dry_run_reports_and_a_real_one_repairs(admin_client, liked):
    ThumbCount.objects.update(count=7)
    for button, result, count in [("dry_run", "1 to repair", 7), ("repair", "1 repaired", 2)]:
        urls = {admin_client.post(f"{RUNS}run/", {button: ""}).url for _ in range(2)}
        (url,) = urls
        assert "Waiting for the worker" in admin_client.get(url).text
        tasks.compensate()
        page = admin_client.get(url).text
        assert result in page
        assert f"blog:{liked.pk}: 2 rows, count 7" in page
        assert stored_count(liked.pk) == count
        assert (status().last_compensation is None) == (button == "dry_run")


def test_the_sync_passes_a_request_on_to_the_worker(liked, monkeypatch):
    monkeypatch.setattr(tasks.compensate, "apply_async", lambda *_, **__: tasks.compensate())
    run = jobs.request_compensation(dry_run=True)
    periodic_sync()
    run.refresh_from_db()
    assert run.finished_at


@pytest.mark.with_redis  # With no worker, the button's own thread would race the task.
def test_a_run_shows_its_progress_and_why_it_failed(admin_client, liked, monkeypatch):
    url, seen = admin_client.post(f"{RUNS}run/").url, []

    def fail(_):
        seen.append(admin_client.get(url).text)
        raise ValueError("A broken column")

    monkeypatch.setattr(Compensator, "_check_users", fail)
    with pytest.raises(ValueError, match="broken"):
        tasks.compensate()
    assert "Running. 1 checked so far." in seen[0]
    assert "A broken column" in admin_client.get(url).text
    assert "The last compensation failed" in admin_client.get(DASHBOARD).text


def test_a_run_whose_worker_died_is_not_left_running(admin_client):
    run = Compensation.objects.create()
    tasks.compensate()
    assert "interrupted" in admin_client.get(f"{RUNS}{run.pk}/change/").text


def test_running_the_periodic_task_compensates_although_none_is_due(act_on_task, liked):
    jobs.compensate()
    ThumbCount.objects.update(count=7)
    assert "successfully run" not in act_on_task("run_tasks", "nightly compensation").text
    tasks.compensate()
    assert stored_count(liked.pk) == 2


def test_running_a_task_without_a_broker_says_so(act_on_task, monkeypatch):
    def refuse(*_, **__):
        raise OperationalError("Connection refused")

    monkeypatch.setattr(tasks.sync, "apply_async", refuse)
    assert "Connection refused" in act_on_task("run_tasks", "sync").text
    assert not LogEntry.objects.exists()


def test_every_action_is_logged_where_staff_can_read_it(admin_client, act_on_task):
    for action in ("disable_tasks", "enable_tasks", "toggle_tasks", "run_tasks"):
        act_on_task(action, "sync")
    admin_client.post(f"{SYNC}now/")
    admin_client.post(f"{RUNS}run/", {"dry_run": ""})
    assert LogEntry.objects.count() == 6
    page = admin_client.get("/admin/admin/logentry/").text
    assert all(text in page for text in ("Disable selected tasks", "Sync now", "Dry run"))
    assert admin_client.get("/admin/").status_code == 200


def test_a_removal_that_fails_midway_logs_what_it_removed(admin_client, liked, monkeypatch):
    perform, ticked = services.perform_in_bulk, list(Thumb.objects.values_list("pk", flat=True))
    room = [True]

    def take_only_the_first(writes):
        for write in writes:
            if not room:
                raise Unavailable
            room.pop()
            perform([write])

    monkeypatch.setattr(services, "perform_in_bulk", take_only_the_first)
    form = {"action": "delete_selected", "_selected_action": ticked, "post": "yes"}
    page = admin_client.post(THUMBS, form, follow=True).text
    sync()
    assert LogEntry.objects.count() == Thumb.objects.count() == 1
    assert "Removed 1 like." in page
    assert "could not be removed" in page


@pytest.mark.with_redis
def test_a_sync_that_fails_midway_logs_what_it_stored(admin_client, alice, blog, monkeypatch):
    def fail(**_):
        raise Unavailable

    services.like(alice, "blog", blog.pk)
    monkeypatch.setattr(jobs, "catch_up", fail)
    assert "could not finish" in admin_client.post(f"{SYNC}now/", follow=True).text
    assert LogEntry.objects.get().change_message == "Stored 1 change."


@pytest.mark.parametrize("is_superuser", [False, True])
def test_only_a_superuser_deletes_staff_with_their_log(client, make_user, blog, is_superuser):
    former, staff = make_user(), make_user(is_staff=True, is_superuser=is_superuser)
    staff.user_permissions.set(Permission.objects.filter(codename__endswith="_user"))
    LogEntry.objects.log_actions(former.pk, [blog], CHANGE)
    client.force_login(staff)
    page = client.post(f"/admin/users/user/{former.pk}/delete/", {"post": "yes"})
    assert page.status_code == (302 if is_superuser else 403)
    assert LogEntry.objects.filter(user=former.pk).exists() != is_superuser


@pytest.mark.parametrize(("button", "page"), [(f"{SYNC}now/", SYNC), (f"{RUNS}run/", RUNS)])
def test_coming_back_to_a_button_after_signing_in_does_nothing(admin_client, button, page):
    assert admin_client.get(button).url == page
    assert not LogEntry.objects.exists()


@pytest.mark.with_redis
def test_a_disabled_sync_is_red_although_only_a_deletion_waits(admin_client, act_on_task, liked):
    assert HEALTHY in admin_client.get(DASHBOARD).text
    act_on_task("disable_tasks", "sync")
    liked.delete()
    page = admin_client.get(DASHBOARD).text
    assert HEALTHY not in page
    assert re.search(r'class="errornote">\s*The sync is disabled', page)
    assert "Deletions waiting</dt><dd>2<" in page  # Its likes and its bookmarks.


@pytest.mark.with_redis
def test_a_stopped_worker_shows_before_anything_waits(admin_client, liked):
    SyncCursor.objects.update(last_run_at=timezone.now() - timedelta(hours=1))
    assert "No sync has run in the last minute" in admin_client.get(DASHBOARD).text


def test_dead_letters_need_a_look(admin_client, liked):
    DeadLetter.objects.create(record="x", cause="y")
    page = admin_client.get(DASHBOARD).text
    assert (HEALTHY in page, "Read the dead letters" in page) == (False, True)


@pytest.mark.with_redis
def test_the_lists_say_that_redis_is_down(admin_client, liked):
    assert "errornote" not in admin_client.get(THUMBS).text
    with redis_down():
        assert all("Redis is unavailable" in admin_client.get(url).text for url in (THUMBS, RUNS))


def test_every_page_says_that_mysql_is_down(admin_user, liked):
    client = visitor(admin_user)
    form = filled(client.get(SYNC))
    with mysql_down():
        paths = ("/admin/", DASHBOARD, THUMBS, SYNC, RUNS, "/admin/users/user/")
        pages = [*map(client.get, paths), send(client, f"{SYNC}now/", form)]
    for page in pages:
        assert (page.status_code, "The database is unavailable." in page.text) == (503, True)
    assert HEALTHY in client.get(DASHBOARD).text


def test_the_totals_of_a_busy_day_follow_a_removal(admin_client, alice, bob, make_blog):
    first = make_blog()
    blogs = Blog.objects.bulk_create(
        Blog(pk=first.pk + n, author=alice, title=n) for n in range(1, 1001)
    )
    services.set_many([(str(alice.pk), "blog", blog.pk, True) for blog in blogs])
    services.like(bob, "blog", first.pk)
    sync()
    assert chart_total(admin_client) == 1001
    admin_client.post(f"{DASHBOARD}remove/{alice.pk}/", {"post": "yes"})
    jobs.sync_all()
    assert chart_total(admin_client) == 1
    first.delete()
    sync()
    assert chart_total(admin_client) == 0


def test_compensation_puts_the_totals_right(admin_client, liked):
    DailyCount.objects.update(count=50)
    DayTotal.objects.update(likes=9)
    jobs.compensate()
    assert chart_total(admin_client) == 2


@pytest.mark.with_redis
def test_an_upgrade_sums_the_days_that_were_stored_before(admin_client, liked):
    DayTotal.objects.all().delete()
    (name,) = (Path(thumbs.__file__).parent / "migrations").glob("*_day_totals.py")
    import_module(f"thumbs.migrations.{name.stem}").sum_days(apps, connection.schema_editor())
    assert chart_total(admin_client) == 2


def test_blogs_and_users_lead_to_their_likes_and_back(admin_client, liked, alice):
    blog_page, user_page = (
        f"/admin/blogs/blog/{liked.pk}/change/",
        f"/admin/users/user/{alice.pk}/change/",
    )
    for page, query, number in [
        (blog_page, f"blog%3A{liked.pk}", 2),
        (user_page, f"user%3D{alice.pk}", 1),
    ]:
        link = f"{THUMBS}?q={query}"
        assert link in admin_client.get(page).text
        assert link in admin_client.get(page.rsplit("/", 3)[0] + "/").text
        likes = admin_client.get(link)
        assert len(likes.context["cl"].result_list) == number
        assert liked.title in likes.text
        assert page in likes.text


def test_links_to_likes_need_the_permission(client, make_user, liked):
    staff = make_user(is_staff=True)
    staff.user_permissions.set(Permission.objects.filter(codename__in=["view_blog", "view_user"]))
    client.force_login(staff)
    for path in ("blogs/blog/", f"blogs/blog/{liked.pk}/change/", "users/user/"):
        assert THUMBS not in client.get(f"/admin/{path}").text


def test_deleting_tells_how_many_likes_go(admin_client, liked, alice):
    comment = Comment.objects.create(blog=liked, author=liked.author, content="Hi")
    services.like(alice, "comment", comment.pk)
    sync()
    for path in (f"blogs/blog/{liked.pk}", f"users/user/{liked.author_id}"):
        page = admin_client.get(f"/admin/{path}/delete/").text
        assert "Likes received (blog): 2" in page
        assert "Likes received (comment): 1" in page
    assert "Likes given: 2" in admin_client.get(f"/admin/users/user/{alice.pk}/delete/").text


def test_the_form_for_a_key_makes_one_however_often_it_is_sent(admin_user):
    client = visitor(admin_user)
    form = filled(client.get(f"{KEYS}add/"), name="shop")
    pages = [send(twin(client), f"{KEYS}add/", form).text for _ in range(2)]
    assert len({re.search(r"tsk_[\w-]{43}", page)[0] for page in pages}) == 1
    assert ServiceKey.objects.count() == LogEntry.objects.count() == 1

    path = f"{KEYS}{ServiceKey.objects.get().pk}/change/"
    assert 'name="_revoke"' in client.get(path).text
    assert "Revoked 1 key." in send(client, path, form | {"_revoke": ""}, follow=True).text
    assert 'name="_revoke"' not in client.get(path).text
    assert not re.search(r"tsk_[\w-]{43}", send(client, f"{KEYS}add/", form, follow=True).text)
    send(client, f"{KEYS}add/", filled(client.get(f"{KEYS}add/"), name="shop"))
    assert ServiceKey.objects.count() == 2


@pytest.mark.with_redis
def test_the_admin_works_across_shards(admin_client, settings, alice, bob, make_blog):
    settings.THUMBS_SHARDS = 4
    blogs = [make_blog(pk=pk) for pk in range(1, 9)]
    services.set_many([(str(u.pk), "blog", b.pk, True) for u in (alice, bob) for b in blogs])
    page = admin_client.get(SYNC).context
    assert page["status"].pending == len(page["changes"]) == 16
    assert "Stored 16 changes." in admin_client.post(f"{SYNC}now/", follow=True).text
    assert len({each.shard for each in admin_client.get(SYNC).context["slices"]}) == 4
    assert chart_total(admin_client) == 16

    admin_client.post(f"{DASHBOARD}remove/{alice.pk}/", {"post": "yes"})
    assert {each.user for each in admin_client.get(THUMBS).context["cl"].result_list} == {bob}
    ThumbCount.objects.update(count=7)
    admin_client.post(f"{RUNS}run/")
    tasks.compensate()
    for blog in blogs:
        assert_settled(blog, bob)
    assert chart_total(admin_client) == Thumb.objects.count() == 8
    assert HEALTHY in admin_client.get(DASHBOARD).text

    SyncCursor.objects.filter(shard=3).update(last_run_at=timezone.now() - timedelta(hours=1))
    assert HEALTHY not in admin_client.get(DASHBOARD).text
