"""Taking back all the likes of one user."""

from collections.abc import Iterable, Iterator
from time import monotonic
from typing import Any, NamedTuple

from celery import shared_task
from django.db import connection
from kombu.exceptions import OperationalError as BrokerError

from thumbs import services
from thumbs.db import sql
from thumbs.db.outages import OUTAGES
from thumbs.errors import Unavailable
from thumbs.models import Thumb
from thumbs.redis import waiting
from thumbs.redis.keys import shards
from thumbs.values.ids import user_key
from thumbs.values.items import Item
from thumbs.values.states import Outcome

BATCH = 1000
TASK_SECONDS = 2  # Short, since the sync may need the same worker.

Position = tuple[str, str, str]  # The type, time and item of the last row that was handled.


class Removal(NamedTuple):
    removed: int
    finished: bool  # If not, a worker goes on with it.


class Interrupted(Unavailable):
    """A removal stopped at an outage. It is safe to begin again."""

    def __init__(self, cause: Exception, removed: int) -> None:
        super().__init__(cause.message if isinstance(cause, Unavailable) else None)
        self.removed = removed


def begin_removal(user: Any, *, budget: float) -> Removal:
    """Remove the user's likes for about `budget` seconds, and leave the rest to a worker."""
    return _work(str(user.pk), None, budget)


@shared_task(
    name="thumbs.continue_removal",
    acks_late=True,
    ignore_result=True,
    autoretry_for=OUTAGES,
    retry_backoff=True,
    max_retries=None,
)
def continue_removal(user: str, after: Position | None) -> None:
    _work(user, after, TASK_SECONDS)


def _work(user: str, after: Position | None, budget: float) -> Removal:
    deadline, total = monotonic() + budget, 0
    steps = _steps(user, after)
    try:
        while monotonic() < deadline:
            if (step := next(steps, None)) is None:
                return Removal(total, finished=True)
            removed, after = step
            total += removed
        continue_removal.apply_async((user, after), retry=False)
    except (Unavailable, BrokerError) as error:
        raise Interrupted(error, total) from error
    return Removal(total, finished=False)


def _steps(user: str, after: Position | None) -> Iterator[tuple[int, Position | None]]:
    """Unlike batch by batch. Redis comes first, so that a like synced meanwhile is not missed."""
    for shard in shards():
        stuck: set[Item] = set()  # Such as deleted items, which stay in the set.
        while items := set(waiting.cached_likes(shard, user, BATCH + len(stuck))) - stuck:
            removed = _unlike(user, [item.parts for item in items])
            stuck |= items - removed
            yield len(removed), after
    while rows := _rows(user, after):
        after = rows[-1]
        yield len(_unlike(user, [(item_type, item_id) for item_type, _, item_id in rows])), after


def _unlike(user: str, items: Iterable[tuple[str, str]]) -> set[Item]:
    results = services.set_many([(user, *item, False) for item in items])
    return {Item.of(r.type, r.id) for r in results if isinstance(r, Outcome) and r.changed}


def _rows(user: str, after: Position | None) -> list[Position]:
    item_type, liked_at, item_id = after or ("", "1970-01-01", "")
    key: Any = user_key().to_db(user)
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            SELECT item_type, liked_at, item_id FROM {sql.table(Thumb)} FORCE INDEX (thumb_history)
            WHERE user_id = %s AND (item_type > %s OR item_type = %s
                AND (liked_at > %s OR liked_at = %s AND item_id > %s))
            ORDER BY item_type, liked_at, item_id LIMIT %s
            """,
            [key, item_type, item_type, liked_at, liked_at, item_id, BATCH],
        )
        return [(name, str(time), each) for name, time, each in cursor.fetchall()]
