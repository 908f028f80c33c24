import signal
import subprocess
import sys
from datetime import UTC, datetime
from threading import Thread
from time import sleep

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from tests.likes import assert_settled, live_count, stored_count, sync
from tests.transfer import TIME, csv_of, likes, run_import, video  # noqa: F401
from thumbs import services
from thumbs.conf import conf
from thumbs.models import DailyCount, EventBatch, Thumb, ThumbCount
from thumbs.transfer import importing
from users.models import User

pytestmark = pytest.mark.usefixtures("video")


def test_it_keeps_times_and_corrects_a_warm_cache(tmp_path, alice, bob, blog):
    assert (live_count(blog.pk), services.unlike(alice, "blog", blog.pk).count) == (0, 0)
    result = run_import(tmp_path, csv_of((alice.pk, "blog", blog.pk), (bob.pk, "blog", blog.pk)))

    assert result.out == "Good rows: 2. Bad rows: 0. All good rows are stored.\n"
    assert not result.failed
    assert_settled(blog, alice, bob)
    assert {each.liked_at for each in Thumb.objects.all()} == {datetime.fromisoformat(TIME)}
    assert [(str(each.day), each.count) for each in DailyCount.objects.all()] == [("2024-03-15", 2)]
    assert not services.like(alice, "blog", blog.pk).changed


def test_it_sends_no_events(tmp_path, settings, alice, bob, blog):
    settings.THUMBS_WEBHOOK_URL = "http://receiver.invalid/"  # Only the outbox is looked at.
    run_import(tmp_path, csv_of((alice.pk, "blog", blog.pk)))
    assert not EventBatch.objects.exists()
    services.like(bob, "blog", blog.pk)
    sync()
    assert EventBatch.objects.count() == 1


def test_a_repeated_pair_keeps_its_first_time_however_often_it_runs(
    tmp_path, monkeypatch, alice, blog
):
    monkeypatch.setattr(importing, "BATCH", 2)
    times = (TIME, "2020-01-01T00:00Z", "2025-01-01T00:00Z")
    text = csv_of(*[(alice.pk, "blog", blog.pk, time) for time in times])
    for _ in range(2):
        assert not run_import(tmp_path, text).failed
        assert likes() == {(str(alice.pk), "blog", str(blog.pk), datetime.fromisoformat(TIME))}
        assert_settled(blog, alice)


def test_pending_changes_win(tmp_path, alice, bob, blog):
    services.like(bob, "blog", blog.pk)
    sync()
    services.unlike(bob, "blog", blog.pk)
    services.like(alice, "blog", blog.pk)
    run_import(tmp_path, csv_of((alice.pk, "blog", blog.pk), (bob.pk, "blog", blog.pk)))
    assert_settled(blog, alice)
    assert Thumb.objects.get().liked_at > datetime.fromisoformat(TIME)


def test_no_live_write_is_refused_beside_it(tmp_path, settings, alice, blog):
    settings.THUMBS_MAX_BACKLOG = 1000
    text = csv_of(*[(f"ext:{n}", "blog", blog.pk) for n in range(3000)])
    services.like(alice, "blog", blog.pk)
    results = []
    thread = Thread(target=lambda: results.append(run_import(tmp_path, text)))
    thread.start()
    while thread.is_alive():
        assert services.unlike(alice, "blog", blog.pk).changed
        assert services.like(alice, "blog", blog.pk).changed
        if conf().direct and connection.vendor == "sqlite":
            sleep(0.02)  # Its one lock has no queue, so a writer that never pauses starves others.
    assert not results[0].failed
    sync()
    assert_settled(blog, alice, *User.objects.exclude(external_id=None))
    assert live_count(blog.pk) == 3001


@pytest.mark.with_redis
def test_a_run_after_a_kill_finishes_the_job(tmp_path, child_env, blog):
    text = csv_of(*[(f"ext:{n % 100}", "video", n // 100) for n in range(3000)])
    (tmp_path / "likes.csv").write_text(text)
    # The process is killed with one batch stored, and the next committed but not released.
    script = f"""
import os, signal
from django.core.management import call_command
from thumbs.redis import slices
from thumbs.models import Thumb
release = slices.release
def release_or_die(*args, **kwargs):
    if Thumb.objects.count() > 1000:
        os.kill(os.getpid(), signal.SIGKILL)
    release(*args, **kwargs)
slices.release = release_or_die
call_command("import_thumbs", {str(tmp_path / "likes.csv")!r})
"""
    killed = subprocess.run(
        [sys.executable, "manage.py", "shell", "--command", script],
        env={**child_env, "THUMBS_EXTERNAL_TYPES": "video", "THUMBS_MAX_BACKLOG": "2000"},
        check=False,
    )
    assert killed.returncode == -signal.SIGKILL
    assert 1000 < Thumb.objects.count() < 3000

    assert not run_import(tmp_path, text).failed
    assert Thumb.objects.count() == 3000
    assert {(stored_count(n, "video"), live_count(n, "video")) for n in range(30)} == {(100, 100)}


def test_external_ids_stay_exact_and_local_ids_become_canonical(tmp_path, alice, blog):
    ids = ["007", "7", "aB", "Ab", "0b9e2f7c-3f0e-4a53-9d55-0e6a4c1b7a11"]
    rows = [(f"ext:{each}", "video", each) for each in ids]
    run_import(tmp_path, csv_of(*rows, (f"00{alice.pk}", "blog", f"00{blog.pk}")))

    assert {like[:3] for like in likes()} == {*rows, (str(alice.pk), "blog", str(blog.pk))}
    assert ThumbCount.objects.filter(item_type="video", count=1).count() == 5


def test_external_users_are_never_local_accounts(tmp_path, alice):
    text = csv_of((alice.pk, "video", "a"), ("user", "video", "id"), ("a@b.c", "video", "a"))
    assert not run_import(tmp_path, text, "--external-users").failed
    assert {like[0] for like in likes()} == {f"ext:{alice.pk}", "ext:user", "ext:a@b.c"}


def test_a_deactivated_user_keeps_their_likes(tmp_path, make_user):
    make_user(external_id="gone", is_active=False)
    assert not run_import(tmp_path, csv_of(("ext:gone", "video", "a"))).failed
    assert {like[0] for like in likes()} == {"ext:gone"}


def test_bad_rows_are_reported_in_order_and_the_rest_go_in(tmp_path, alice, blog):
    text = csv_of(
        (alice.pk, "blog", 999_999),
        (alice.pk, "Blog", blog.pk),
        (999_999, "blog", blog.pk),
        (alice.pk, "blog", blog.pk),
        ("alice", "blog", blog.pk),
        ("ext:new", "blog", 999_999),
        ("ext:a b", "blog", blog.pk),
        (alice.pk, "video", ""),
    )
    result = run_import(tmp_path, text)

    assert result.failed
    starts = [
        "line 2: There is no blog 999999.",
        "line 3: type 'Blog': There is no such type. The types are: ",
        "line 4: There is no user 999999.",
        "line 6: user 'alice': An id of this type is a whole number",
        "line 7: There is no blog 999999.",
        "line 8: user 'ext:a b': ",
        "line 9: id is empty.",
    ]
    lines = result.err.splitlines()
    assert [line[: len(start)] for line, start in zip(lines, starts, strict=True)] == starts
    assert result.out.startswith("Good rows: 1. Bad rows: 7.")
    assert_settled(blog, alice)
    assert not User.objects.exclude(external_id=None).exists()


def test_a_dry_run_checks_and_changes_nothing(tmp_path, redis, blog):
    keys = set(redis.keys())
    text = csv_of(("ext:new", "blog", blog.pk), ("ext:new", "blog", 999_999))
    result = run_import(tmp_path, text, "--dry-run")

    assert result.failed
    assert result.err == "line 3: There is no blog 999999.\n"
    assert result.out == "Good rows: 1. Bad rows: 1. Nothing was changed.\n"
    assert not Thumb.objects.exists()
    assert not User.objects.exclude(external_id=None).exists()
    assert set(redis.keys()) == keys


def test_standard_input_and_the_exit_status(child_env, alice, blog):
    result = subprocess.run(
        [sys.executable, "manage.py", "import_thumbs", "-"],
        input=csv_of((alice.pk, "blog", blog.pk), (alice.pk, "blog", 999_999)),
        env=child_env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 1
    assert "line 3: There is no blog 999999." in result.stderr
    assert Thumb.objects.get().liked_at == datetime(2024, 3, 15, 9, 30, 5, 250000, UTC)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["absent.csv"], "Cannot read absent.csv"), (["-", "--timezone", "Mars"], "not a time zone")],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(CommandError, match=message):
        call_command("import_thumbs", *arguments)
