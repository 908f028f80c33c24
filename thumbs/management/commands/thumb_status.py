from collections.abc import Iterator
from datetime import datetime
from typing import Any

import orjson
from django.core.management.base import CommandError, CommandParser
from django.forms import model_to_dict
from django.utils import timezone

from thumbs.db.dialect import sql
from thumbs.management.base import ThumbsCommand
from thumbs.management.reporting import plain_errors
from thumbs.models import Rebuild
from thumbs.ops import alerts, stored_types
from thumbs.ops.status import Status, status


class Command(ThumbsCommand):
    help = "Show how the sync is doing. The exit status is 1 if a store is unfit for use."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="Print one JSON object.")
        parser.add_argument(
            "--alert",
            action="store_true",
            help="Also send the alerts that are due. From cron, it outlives the worker.",
        )

    @plain_errors()
    def handle(self, *, json: bool, alert: bool, verbosity: int, **options: Any) -> None:
        now = status()
        if alert:
            alerts.check_all()
        if json:
            self.stdout.write(orjson.dumps(now, default=model_to_dict).decode())
        elif verbosity:
            problems = [("Problem", problem.text) for problem in now.problems]
            for label, value in (*problems, *_of_redis(now), *_of_mysql(now)):
                self.stdout.write(f"{label + ':':<20}{value}")
        if faults := [problem.text for problem in now.problems if problem.is_of_a_store]:
            raise CommandError(" ".join(faults))


def _of_redis(now: Status) -> Iterator[tuple[str, object]]:
    if now.direct:
        yield "Redis", "none (direct mode)"
        yield "Loss window", now.loss_window or "unknown"
        return
    yield "Redis", "up" if now.redis_up else "down"
    if now.redis_up:
        yield "Loss window", now.loss_window or "unknown"
        yield "Pending changes", f"{now.pending:,}"
        yield "Lag", f"{now.lag_seconds:.1f} s"
        yield "Closed shards", ", ".join(map(str, now.closed_shards)) or "none"
        if len(now.shard_slots) > 1:
            yield "Shard slots", ", ".join(map(str, now.shard_slots))
        for hot in now.hot_items:
            yield "Hot item", f"{hot.type}:{hot.id} (reads {hot.reads:,}, writes {hot.writes:,})"


def _of_mysql(now: Status) -> Iterator[tuple[str, object]]:
    yield sql.name, "read-only" if now.mysql_read_only else "up" if now.mysql_up else "down"
    if now.mysql_up:
        run = now.last_compensation
        figures = f"; checked {run.checked:,}, repaired {run.repaired:,}" if run else ""
        if not now.direct:
            yield "Last sync", _time(now.last_sync_at)
        yield "Last compensation", _time(run.finished_at if run else None) + figures
        yield "Last rebuild", _rebuild(now.last_rebuild) if now.last_rebuild else "never"
        yield "Dead letters", f"{now.dead_letters:,}"
        yield "Pending deletions", f"{now.pending_deletions:,}"
        yield "Waiting events", f"{now.waiting_events:,} batches"
        yield "Outbox age", f"{now.outbox_age_seconds:.1f} s"
        for held in run.held if run else ():
            yield "Warning", held
        if now.unregistered_types:
            warning = stored_types.warning(now.unregistered_types)
            yield "Warning", f"{warning.msg} {warning.hint}"


def _rebuild(rebuild: Rebuild) -> str:
    text = f"{_time(rebuild.created_at)}, shard {rebuild.shard}. {rebuild.get_cause_display()}."
    if rebuild.lost_since:
        text += f" Changes made between {_time(rebuild.lost_since)} and then may be lost."
    return text


def _time(time: datetime | None) -> str:
    return f"{timezone.localtime(time):%Y-%m-%d %H:%M:%S %Z}" if time else "never"
