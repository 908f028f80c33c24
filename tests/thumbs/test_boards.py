"""Large rankings stay exact through every kind of change, and cheap to read."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from unittest.mock import patch

import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from tests.databases import rows_read
from tests.lists import external, store
from thumbs import registry
from thumbs.db import rankings
from thumbs.db.dialect import sql
from thumbs.db.locks import writing
from thumbs.errors import Overloaded
from thumbs.items import listing
from thumbs.models import Board, DailyCount, ItemDetail, Thumb, UnrankedChange
from thumbs.ops import jobs
from thumbs.sync import boards, counts, tops
from thumbs.values.items import Item
from thumbs.values.rankings import DAYS, EVER, Ranking
from thumbs.values.times import DAY_MS, to_ms

TODAY = date(2024, 3, 31)
AGES = [0, 0, 0, 1, 2, 6, 7, 8, 29, 30, 31]
ITEMS = [Item.of("clip", each) for each in [*range(28), "aB", "Ab"]]
SIZE = 3
RANKINGS = [
    Ranking("clip", period, day, group)
    for period, day in [
        *((each, TODAY) for each in DAYS),
        ("month", date(2024, 3, 30)),
        ("all", EVER),
    ]
    for group in ("", "odd")
]
WEEK = Ranking("clip", "week", TODAY)


@pytest.fixture(autouse=True)
def small_boards(monkeypatch):
    monkeypatch.setattr(tops, "SMALL", 10)
    monkeypatch.setattr(tops, "SIZE", SIZE)
    monkeypatch.setattr(rankings, "ROWS_AT_ONCE", 25)
    monkeypatch.setattr(rankings, "IN_MEMORY", 17)
    monkeypatch.setattr(Board, "SLACK", 2)
    set_clock(monkeypatch, hour=12)
    tops._largest_groups.cache_clear()
    with external("clip", reactions={"up": 1, "down": -1, "love": 3}):
        yield
    tops._largest_groups.cache_clear()


def set_clock(monkeypatch, **time):
    now = datetime(TODAY.year, TODAY.month, TODAY.day, tzinfo=UTC, **time)
    monkeypatch.setattr(timezone, "now", lambda: now)


def ms(age=0):
    return to_ms(datetime(TODAY.year, TODAY.month, TODAY.day, tzinfo=UTC)) - age * DAY_MS


def add(deltas):
    with writing():
        counts.add(deltas)


def like_all(items=ITEMS, age=0):
    add((item, ms(age), "", 1) for item in items)


def churn(dice, items, rounds):
    """Make reactions come and go and items change groups, and pause after each round."""
    standing = []
    for _ in range(rounds):
        dice.shuffle(standing)
        gone = dice.choice([0, 1, 5, len(standing) // 2, len(standing)])
        new = [
            (dice.choice(items), ms(dice.choice(AGES)), dice.choice(["", "", "down", "love"]))
            for _ in range(dice.choice([0, 1, 9, 90]))
        ]
        add([(*like, -1) for like in standing[:gone]] + [(*like, 1) for like in new])
        for item in dice.sample(items, 3):
            listing.put(item, group=dice.choice(["odd", "odd", "Odd", ""]))
        standing = standing[gone:] + new
        yield


def expected(ranking, daily, groups):
    points, likes, score = Counter(), Counter(), Counter()
    for row in daily:
        age = (ranking.day - row.day).days
        in_period = ranking.period == "all" or 0 <= age < DAYS[ranking.period]
        if in_period and ranking.group in {"", groups.get(row.item_id)}:
            points[row.item_id] += row.score * (64 >> age if ranking.period == "trending" else 1)
            likes[row.item_id] += row.count
            score[row.item_id] += row.score
    ranked = sorted((-n, each) for each, n in points.items() if n > 0 and score[each] > 0)
    return [(each, -n, likes[each], score[each]) for n, each in ranked]


def assert_exact(which=RANKINGS):
    boards.catch_up()
    daily, groups = (
        list(DailyCount.objects.all()),
        dict(ItemDetail.objects.values_list("item_id", "group")),
    )
    for board in Board.objects.filter(is_draft=False):
        right, (places, is_whole) = expected(board.ranking, daily, groups), board.top
        assert places == (right if is_whole else right[: len(places)]), board
        assert len(places) <= board.room
    for ranking in which:
        assert tops.first(ranking, SIZE) == expected(ranking, daily, groups)[:SIZE], ranking


def made():
    return {board.ranking for board in Board.objects.filter(is_draft=False)}


def no_summing():
    return patch.object(tops, "_summed", side_effect=AssertionError)


def test_every_ranking_is_exact_as_reactions_and_groups_change():
    for _ in churn(random.Random(1), ITEMS, 30):
        assert_exact()
    assert len(made()) == len(RANKINGS) - 2  # A day and all time have an index.


def test_shards_may_store_while_boards_are_made():
    def work(number):
        try:
            if number < 3:
                list(churn(random.Random(number), ITEMS[number::3], 10))
            else:
                for ranking in RANKINGS * 2:
                    tops._make(ranking, SIZE)
        finally:
            connection.close()

    like_all()
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(work, range(5)))
    assert_exact()


@pytest.mark.parametrize("seed", range(2))
def test_changes_made_while_a_ranking_is_summed_reach_its_board(seed):
    like_all()
    changes, summed = churn(random.Random(seed), ITEMS, 20), tops._summed

    def overtaken(*arguments):
        top = summed(*arguments)
        next(changes)
        boards.catch_up()
        return top

    for ranking in [WEEK, WEEK._replace(group="odd")] * 10:
        with patch.object(tops, "_summed", overtaken):
            tops._make(ranking, SIZE)
        assert ranking in made()
        assert_exact([])


def test_the_worker_makes_the_boards_of_today_and_late_in_it_those_of_tomorrow(monkeypatch):
    like_all()
    for item in ITEMS[::2]:
        listing.put(item, group="odd")
    jobs.sync_all()
    today = {each for each in RANKINGS if each.day >= TODAY}
    assert made() == {each for each in today if each.group or DAYS.get(each.period, 1) > 1}

    set_clock(monkeypatch, hour=23, minute=40)
    jobs.sync_all()
    with no_summing():
        jobs.sync_all()
        assert_exact(
            [*today, *(each._replace(day=date(2024, 4, 1)) for each in today if each.day < EVER)]
        )


def test_the_worker_fills_a_board_before_it_runs_out():
    like_all()
    jobs.sync_all()
    for pair in (sorted(ITEMS)[n : n + 2] for n in range(0, 8, 2)):
        add((item, ms(), "", -1) for item in pair)
        with no_summing():
            assert_exact([WEEK])
        jobs.sync_all()


@pytest.mark.with_redis
def test_the_worker_finishes_what_a_reader_has_no_time_for(monkeypatch):
    monkeypatch.setattr(tops, "PATIENCE", 0)
    past = WEEK._replace(day=date(2024, 1, 1))
    like_all(age=(TODAY - past.day).days)
    with pytest.raises(Overloaded):
        tops.first(past, SIZE)
    jobs.sync_all()
    with no_summing():
        assert_exact([past])


def test_a_read_only_database_still_answers():
    like_all()
    with (
        patch.object(rankings, "lock", side_effect=OperationalError),
        patch.object(sql, "fault", return_value="read_only"),
    ):
        assert_exact([WEEK])
    assert not Board.objects.exists()


def test_a_read_in_a_transaction_leaves_the_board_until_the_commit():
    like_all()
    with transaction.atomic():
        assert_exact([WEEK])
        assert not Board.objects.exists()
    assert made() == {WEEK}


def test_a_past_board_goes_once_it_costs_too_much_to_keep(monkeypatch):
    monkeypatch.setattr(boards, "UPKEEP", 40)
    past = WEEK._replace(day=TODAY - timedelta(1))
    like_all(age=2)
    assert_exact([WEEK, past])
    like_all(age=2)
    assert made() == {WEEK, past}
    like_all(age=2)
    assert made() == {WEEK}
    assert_exact([WEEK, past])


def test_a_process_that_lacks_the_type_leaves_no_wrong_board():
    like_all()
    for item in ITEMS:
        listing.put(item, group="odd")
    assert_exact()
    with patch.dict(registry._types, clear=True):
        like_all(ITEMS[-2:])
    assert_exact()


def test_compensation_repairs_boards_and_drops_old_ones(alice, bob):
    old = WEEK._replace(day=TODAY - timedelta(20))
    store([(u, i.id, ms(age)) for u, age in [(alice, 0), (bob, 20)] for i in ITEMS], "clip")
    assert_exact([*RANKINGS, old])
    for model in (Thumb, DailyCount):
        model.objects.filter(item_id__startswith="1").delete()
    Thumb.objects.filter(item_id="7", user=bob).update(liked_at="2024-03-30T00:00Z")
    Board.objects.update(places=[["ghost", 9, 9, 9]] * 5)
    jobs.compensate()
    assert WEEK in made()
    assert old not in made()
    assert not UnrankedChange.objects.exists()
    assert_exact()
    assert [each.id for each in tops.first(WEEK, SIZE)] == ["7", "0", "2"]


def test_a_recount_reaches_the_boards(alice):
    store([(alice, item.id, ms()) for item in ITEMS], "clip")
    for item in ITEMS:
        listing.put(item, group="odd")
    assert_exact()
    for model in (Thumb, DailyCount, ItemDetail):
        model.objects.filter(item_id="1").delete()
    with writing():
        counts.recount([Item("clip:1")])
    assert_exact()


def test_a_change_reads_neither_the_period_nor_the_items_past():
    add((ITEMS[0], ms(age), "", 1) for age in range(40, 1040))
    like_all([Item.of("clip", n) for n in range(1000)])
    jobs.sync_all()
    with rows_read(analyzed=True) as read:
        like_all(ITEMS[:1])
    assert len(made()) == 3
    assert read.count < 100


@pytest.mark.database("sqlite")
def test_sqlite_looks_items_up_by_their_key_and_days_by_the_index():
    def plan(query):
        with patch.object(sql, "select", wraps=sql.select) as select:
            query()
        statement, *params = select.call_args.args
        return str(sql.select(f"EXPLAIN QUERY PLAN {statement}", *params))

    assert "item_id=?" in plan(lambda: list(rankings.places_of(WEEK, map(str, range(90)))))
    assert "dailycount_top" in plan(lambda: rankings.first(WEEK, SIZE))
