import json
import subprocess
import sys

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.likes import live_count, sync
from tests.transfer import TIME, csv_of, likes, run, run_import, video  # noqa: F401
from thumbs import selectors, services
from thumbs.models import DailyCount, SyncCursor, Thumb, ThumbCount
from thumbs.transfer import exporting
from users import external
from users.models import User

pytestmark = pytest.mark.usefixtures("video")


def test_both_formats_and_no_cell_is_a_formula(tmp_path, alice):
    run_import(tmp_path, csv_of((alice.pk, "video", "-A1"), ("ext:@x", "video", "007")))
    assert run("export_thumbs").out == csv_of(
        (alice.pk, "video", "'-A1"), ("ext:@x", "video", "007")
    )
    assert list(map(json.loads, run("export_thumbs", "--format", "jsonl").out.splitlines())) == [
        {"user": str(alice.pk), "type": "video", "id": "-A1", "liked_at": TIME},
        {"user": "ext:@x", "type": "video", "id": "007", "liked_at": TIME},
    ]


def test_pending_changes_are_included(alice, bob, blog):
    services.like(alice, "blog", blog.pk)
    sync()
    services.unlike(alice, "blog", blog.pk)
    services.like(bob, "blog", blog.pk)
    [_, line] = run("export_thumbs").out.splitlines()
    assert line.startswith(f"{bob.pk},blog,{blog.pk},")


@pytest.mark.with_redis
def test_deleted_users_and_items_are_left_out_before_their_rows_go(tmp_path, alice, bob, blog):
    kept = (alice.pk, "video", "a")
    run_import(tmp_path, csv_of(kept, (bob.pk, "video", "a"), (alice.pk, "blog", blog.pk)))
    bob.delete()
    blog.delete()
    assert run("export_thumbs", "--stored-only").out == csv_of(kept)
    assert Thumb.objects.count() == 3


@pytest.mark.with_redis
def test_a_deleted_users_likes_do_not_pass_to_the_next_with_that_key(tmp_path, alice, bob):
    kept, key = (alice.pk, "video", "a"), bob.pk
    run_import(tmp_path, csv_of(kept, (key, "video", "a")))
    bob.delete()
    User.objects.bulk_create([User(pk=key, username="heir")])
    assert run("export_thumbs", "--stored-only").out == csv_of(kept)


def test_the_users_come_with_the_likes_and_take_no_query_of_their_own(tmp_path, monkeypatch, alice):
    monkeypatch.setattr(exporting, "PAGE", 2)
    text = csv_of(*((user, "video", item) for item in "abc" for user in (alice.pk, "ext:u")))
    run_import(tmp_path, text)
    with CaptureQueriesContext(connection) as queries:
        assert run("export_thumbs", "--stored-only").out == text
    of_users = [each["sql"] for each in queries if "users_user" in each["sql"]]
    assert of_users
    assert all("thumbs_thumb" in each for each in of_users)


@pytest.mark.with_redis
def test_without_redis_it_writes_nothing_unless_asked(tmp_path, child_env, alice, blog):
    text = csv_of((alice.pk, "blog", blog.pk))
    run_import(tmp_path, text)

    def export(*options):
        command = [sys.executable, "manage.py", "export_thumbs", *options]
        env = {**child_env, "REDIS_URL": f"unix://{tmp_path}/no-redis"}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    refused = export()
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "pending changes could not be stored" in refused.stderr
    assert export("--stored-only").stdout == text


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_round_trip_keeps_likes_counts_and_rankings(
    tmp_path, monkeypatch, redis, alice, bob, make_blog, form
):
    monkeypatch.setattr(exporting, "PAGE", 3)
    items = [("blog", make_blog().pk) for _ in range(3)]
    items += [("video", each) for each in ("007", "7", "aB", "Ab", "-1", "1E5")]
    users = [alice.pk, "ext:aB", "ext:Ab", f"ext:{alice.pk}", "ext:-a|b"]
    rows = [(user, *item) for n, item in enumerate(items) for user in users[: n % 5 + 1]]
    run_import(tmp_path, csv_of(*rows))
    for item in items[::2]:
        services.like(bob, *item)

    def snapshot():
        rankings = [
            selectors.ranking(AnonymousUser(), name, period=period)
            for name in ("blog", "video")
            for period in ("day", "week", "all")
        ]
        counts = [live_count(item_id, name) for name, item_id in items]
        return likes(), counts, rankings, set(DailyCount.objects.values_list())

    exported = run("export_thumbs", "--format", form).out
    before = snapshot()
    assert len(before[0]) == len(rows) + 5 == len(exported.splitlines()) - (form == "csv")
    assert all(before[2])

    User.objects.exclude(external_id=None).delete()
    sync()
    for model in (Thumb, ThumbCount, DailyCount, SyncCursor):
        model.objects.all().delete()
    redis.flushall()
    assert not run_import(tmp_path, exported).failed
    assert snapshot() == before


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_ids_that_look_missing_or_mangled_come_back(tmp_path, form):
    items = ["NULL", "nan", "1.0", "1.234", "1.5E7", "1-Mar", "-", "-inf", "plain"]
    for name in ("NULL", "1E+5", "undefined", "-", "plain"):
        user = User.objects.get(pk=external.resolve([name])[name])
        for item in items:
            services.like(user, "video", item)
    exported, before = run("export_thumbs", "--format", form).out, likes()
    assert len(before) == 5 * len(items)
    User.objects.all().delete()
    run("sync_thumbs")
    assert not likes()
    assert run_import(tmp_path, exported).err == ""
    assert likes() == before
