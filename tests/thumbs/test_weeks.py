"""The leaders of busy weeks stay exact through every kind of change."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from tests.databases import rows_read
from tests.lists import external, store
from thumbs.db.locks import writing
from thumbs.models import DailyCount, Thumb, Week, WeekLeader
from thumbs.sync import counts, weeks
from thumbs.values.items import Item
from thumbs.values.times import DAY_MS

migration = import_module("thumbs.migrations.0004_weeks")

DAYS = range(19_805, 19_817)  # Since 1970. They lie in two spans.
ITEMS = [Item.of("clip", each) for each in [*range(28), "aB", "Ab"]]


@pytest.fixture(autouse=True)
def small_weeks(monkeypatch):
    for name, value in {"QUIET": 20, "DEPTH": 4, "SLACK": 2}.items():
        monkeypatch.setattr(weeks, name, value)
    with external("clip"):
        yield


def date_of(day):
    return date(1970, 1, 1) + timedelta(day)


def churn(dice, items, rounds):
    """Make likes come and go, and pause after each transaction."""
    standing = []
    for _ in range(rounds):
        dice.shuffle(standing)
        gone = dice.choice([0, 1, 5, len(standing) // 2, len(standing)])
        new = [(dice.choice(items), dice.choice(DAYS)) for _ in range(dice.choice([0, 1, 9, 60]))]
        deltas = [(*like, -1) for like in standing[:gone]] + [(*like, 1) for like in new]
        with writing():
            counts.add((item, day * DAY_MS, n) for item, day, n in deltas)
        standing = standing[gone:] + new
        yield


def assert_exact():
    daily = list(DailyCount.objects.filter(count__gt=0))
    for last in map(date_of, range(DAYS.start - 1, DAYS.stop + 7)):
        sums = Counter()
        for row in daily:
            if 0 <= (last - row.day).days < 7:
                sums[row.item_id] += row.count
        ranked = sorted(sums.items(), key=lambda each: (-each[1], each[0]))
        assert weeks.top("clip", last, weeks.DEPTH) == ranked[: weeks.DEPTH], last
    kept = Counter(WeekLeader.objects.values_list("day", flat=True))
    assert kept == Counter(dict(Week.objects.exclude(leaders=None).values_list("day", "leaders")))
    assert max(kept.values(), default=0) <= weeks.DEPTH + 2 * weeks.SLACK


@pytest.mark.parametrize("seed", range(3))
def test_every_week_is_exact_as_likes_come_and_go(seed):
    for _ in churn(random.Random(seed), ITEMS, 40):
        assert_exact()
    assert Week.objects.exclude(leaders=None).exists()


def test_shards_may_store_at_the_same_time():
    def shard(number):
        try:
            list(churn(random.Random(number), ITEMS[number::3], 15))
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(shard, range(3)))
    assert_exact()


def test_a_recount_reaches_the_leaders(alice, bob):
    likes = [(user, item.id, DAYS.start * DAY_MS) for user in (alice, bob) for item in ITEMS]
    store(likes, "clip")
    for model in (Thumb, DailyCount):
        model.objects.filter(item_id__startswith="1").delete()
    Thumb.objects.filter(item_id="0", user=bob).update(liked_at="2024-03-30T00:00Z")
    counts.recount(ITEMS)
    assert_exact()
    assert weeks.top("clip", date_of(DAYS.start), 2) == [("2", 2), ("20", 2)]


def test_a_change_reads_neither_the_week_nor_the_items_past():
    counts.add((ITEMS[0], day * DAY_MS, 1) for day in range(DAYS.start - 1000, DAYS.start))
    counts.add((Item.of("clip", n), DAYS.start * DAY_MS, 1) for n in range(1000))
    with rows_read(analyzed=True) as read:
        counts.add([(ITEMS[0], DAYS.start * DAY_MS, 1)])
    assert read.count < 100


@pytest.mark.database("mysql")
def test_the_migration_gives_stored_weeks_their_leaders(monkeypatch):
    monkeypatch.setattr(migration, "QUIET", weeks.QUIET)
    monkeypatch.setattr(migration, "KEPT", weeks.DEPTH + weeks.SLACK)
    dice = random.Random(1)
    DailyCount.objects.bulk_create(
        DailyCount(item_type="clip", item_id=item.id, day=date_of(day), count=dice.randrange(2))
        for item in ITEMS
        for day in DAYS
    )
    migration.find_leaders(apps, connection.schema_editor())
    assert WeekLeader.objects.exists()
    assert_exact()
    for _ in churn(dice, ITEMS, 10):
        assert_exact()
