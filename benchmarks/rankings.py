"""What a ranking costs when Redis does not have it, as for the first read after a sync."""

import random
import time
from collections.abc import Callable
from datetime import timedelta
from statistics import median

from django.contrib.auth.models import AnonymousUser
from django.db import connection, transaction
from django.utils import timezone

from benchmarks.figures import Figures
from benchmarks.stack import Stack
from thumbs import registry, selectors
from thumbs.db.dialect import sql
from thumbs.models import DailyCount, ItemDetail, ThumbCount
from thumbs.ops import jobs
from thumbs.sync import boards
from thumbs.values.items import Item
from thumbs.values.rankings import DAYS, PERIODS
from thumbs.values.times import day_of

TYPE = "clip"
GROUPS = {"": "all items", "huge0": "a sixth of the items", "mid0": "90 items", "tiny0": "2 items"}
CHANGES = 5_000


class Rankings:
    """Every item has one like on each of 30 days, so all of them tie."""

    def __init__(self, stack: Stack, figures: Figures) -> None:
        self.stack, self.figures = stack, figures
        self.redis = stack.redis.connect()
        self.today = day_of(timezone.now())

    def run(self, rows: int) -> None:
        self.stack.pause_sync()
        registry.register_external(TYPE)
        items = rows // DAYS["month"]
        self._load(items)
        self.figures.add("The worker makes a day's boards, s", _ms(jobs.sync_all) / 1000)
        for group, name in GROUPS.items():
            for period in PERIODS:
                times = [self._read(period=period, group=group) for _ in range(7)]
                self.figures.add(f"{period}, {name}, ms", median(times))
        for _ in range(3):
            some = random.sample(range(items), min(items, CHANGES))
            self.figures.add("Upkeep per changed item, µs", self._follow(some) * 1000 / len(some))
        for period in ("week", "month"):
            for turn in ("first", "second"):
                took = self._read(period=period, day=self.today - timedelta(1))
                self.figures.add(f"A past {period}, {turn} read, ms", took)

    def _load(self, items: int) -> None:
        def insert(model: type, source: str, rows: list[tuple[object, ...]], **more: str) -> None:
            columns = {"item_type": "j.item_type", "item_id": "j.item_id", **more}
            sql.run(sql.insert_new(source, model, columns), rows)

        ids, month = sorted(map(str, range(items))), str(DAYS["month"])
        insert(ThumbCount, sql.item_rows(), [(TYPE, n) for n in ids], count=month, score=month)
        days = " UNION ALL ".join(
            f"SELECT DATE '{self.today - timedelta(n)}' AS day" for n in range(DAYS["month"])
        )
        sql.select(
            f"INSERT INTO {sql.table(DailyCount)} (item_type, item_id, day, count, score)"
            f" SELECT item_type, item_id, d.day, 1, 1 FROM {sql.table(ThumbCount)}, ({days}) d"
            " WHERE item_type = %s",
            TYPE,
        )
        insert(
            ItemDetail,
            sql.item_rows(name=sql.TEXT),
            [(TYPE, n, _group(int(n))) for n in ids],
            **{"owner": "''", sql.quoted("group"): "j.name", sql.quoted("open"): "TRUE"},
        )
        if connection.vendor == "postgresql":
            sql.select("VACUUM ANALYZE")

    def _read(self, **options: object) -> float:
        self.redis.unlink("", *self.redis.scan_iter("thumb:rank*", count=10_000))
        found = []
        took = _ms(lambda: found.extend(selectors.ranking(AnonymousUser(), TYPE, **options)))
        if not found:
            raise RuntimeError(f"The ranking {options} is empty.")
        return took

    def _follow(self, ids: list[int]) -> float:
        with transaction.atomic():
            return _ms(lambda: boards.take_in([(Item.of(TYPE, n), self.today, 0) for n in ids]))


def _group(number: int) -> str:
    if number % 2:
        return f"huge{number % 3}"
    return "mid0" if 4 <= number < 184 else f"tiny{number // 4}"


def _ms(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000
