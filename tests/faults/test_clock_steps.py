"""Redis's clock goes back, which leaves all the times that it has stored ahead of it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.downtime import age_backlog
from tests.likes import sync
from tests.transfer import run, run_import
from thumbs import selectors
from thumbs.models import SliceLog, Thumb
from thumbs.ops import status

HOUR = 3600 * 10**6


def step_back(redis):
    for meta in redis.keys("thumb:meta:*"):
        for field in ("stamp", "sealed_at", "marked_at", "open_since"):
            if redis.hexists(meta, field):
                redis.hincrby(meta, field, HOUR)
    for log in redis.scan_iter("thumb:limit:*", _type="list"):
        for place, ms in enumerate(redis.lrange(log, 0, -1)):
            redis.lset(log, place, int(ms) + HOUR // 1000)


@pytest.mark.parametrize("steps", [1, 2])
def test_later_likes_have_their_true_time(redis, scene, tmp_path, steps):
    began = timezone.now() - timedelta(seconds=1)
    for user in scene.users[:steps]:
        scene.like(user)
        sync()
        step_back(redis)
    scene.like(last := scene.users[steps])
    (pending,) = selectors.history(last).results
    assert selectors.likers(last, "blog", scene.blog.pk).results[0].user == last
    scene.assert_settles()
    assert began < Thumb.objects.get(user=last).liked_at == pending.liked_at <= timezone.now()
    assert SliceLog.objects.latest("pk").sealed_at <= timezone.now()
    assert not run_import(tmp_path, run("export_thumbs").out).failed


def test_likes_on_both_sides_of_a_step_keep_their_times(redis, scene):
    first, second = scene.users[:2]
    scene.like(first)
    step_back(redis)
    scene.like(second)
    pending = [selectors.history(user).results[0].liked_at for user in (first, second)]
    sync()
    assert [Thumb.objects.get(user=user).liked_at for user in (first, second)] == pending


def test_the_lag_goes_on_from_where_it_was(redis, scene):
    scene.like(scene.users[0])
    age_backlog(redis, 100)
    step_back(redis)
    assert 100 <= status.pulse().lag_seconds < 3000


def test_a_limit_does_not_hold_for_the_hour(redis, api, alice, blog, settings):
    settings.THUMBS_USER_RATE = "2/min"
    client, url = api(alice), f"/thumbs/blog/{blog.pk}"
    assert [client.put(url).status_code for _ in range(2)] == [200, 200]
    step_back(redis)
    answers = [client.put(url) for _ in range(3)]
    assert [each.status_code for each in answers] == [200, 200, 429]
    assert int(answers[2].headers["Retry-After"]) <= 60
