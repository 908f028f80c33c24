"""Alerts, at most once an hour about each problem. Nothing here raises for an outage."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from math import inf
from time import monotonic
from typing import NamedTuple

from django.db import ProgrammingError, transaction
from django.db.models import Max
from django.utils import timezone

from thumbs.db.outages import DATABASE_OUTAGES
from thumbs.errors import Unavailable
from thumbs.events import delivery
from thumbs.models import Alert, Compensation, DeadLetter
from thumbs.ops import channels, status
from thumbs.ops.channels import Channel
from thumbs.redis import throttle
from thumbs.values import clock
from thumbs.values.times import EPOCH

PAUSE_SECONDS = 3600
EXAMPLES = 10
LAG = "lag"

_mailed_at: dict[str, float] = {}  # This process's own record, for when no store can keep one.


class Mail(NamedTuple):
    subject: str
    lines: list[str]
    last_id: int = 0  # Of the rows that it tells of.


@dataclass
class _Trouble:
    """How long this process has seen problems, for when no store can tell."""

    since: float = inf
    seen_at: float = -inf

    def seconds(self, *, present: bool) -> float:
        now = monotonic()
        if not present or now - self.seen_at > status.MAX_LAG_SECONDS:
            self.since = now
        self.seen_at = now if present else -inf
        return now - self.since


_trouble = _Trouble()


def check_all() -> None:
    check_lag()
    with suppress(*DATABASE_OUTAGES):
        for channel in channels.every():
            _report(channel, "dead_letters", _dead_letters)
            _report(channel, "drift", _drift)
            _report(channel, "held_deletions", _held_deletions)
            _report(channel, "late_events", _late_events)


def check_lag() -> None:
    """Alert if likes are not taken or stored. Call it from somewhere that outlives the worker."""
    now = status.pulse()
    mail = _lag(now)
    for channel in channels.every():
        if now.mysql_up and not now.mysql_read_only:
            with suppress(ProgrammingError, *DATABASE_OUTAGES):
                _report(channel, LAG, lambda _last_id: mail, send=_send_lag)
                continue
        if mail:
            _send_lag(channel, mail)


def _send(channel: Channel, mail: Mail) -> bool:
    return channel.send(mail.subject, "\n".join(mail.lines))


def _report(
    channel: Channel,
    problem: str,
    compose: Callable[[int], Mail | None],
    send: Callable[[Channel, Mail], bool] = _send,
) -> None:
    """Mail what happened since the last mail. A mail that is held back or fails goes out later."""
    now, problem = timezone.now(), problem + channel.suffix
    last = Alert.objects.get_or_create(problem=problem, defaults={"sent_at": EPOCH})[0]
    if timedelta(seconds=-clock.SKEW) < now - last.sent_at < timedelta(seconds=PAUSE_SECONDS):
        return
    mail = compose(last.last_id)
    if not mail and last.sent_at == EPOCH:
        return
    row = Alert.objects.filter(problem=problem, sent_at=last.sent_at, last_id=last.last_id)
    with transaction.atomic():
        if not row.select_for_update(skip_locked=True).first():
            return
        if mail and send(channel, mail):
            row.update(sent_at=now, last_id=mail.last_id)
        else:
            row.update(sent_at=EPOCH)  # Or setting the clock back would bring the pause back.


def _send_lag(channel: Channel, mail: Mail) -> bool:
    """Keep to the pause in Redis too, since MySQL being down is a common cause of lag."""
    name = LAG + channel.suffix
    if monotonic() - _mailed_at.get(name, -inf) < PAUSE_SECONDS:
        return False
    with suppress(Unavailable):
        if not throttle.claim(name, PAUSE_SECONDS):
            return False
    if _send(channel, mail):
        _mailed_at[name] = monotonic()
        return True
    with suppress(Unavailable):
        throttle.give_back(name)
    return False


def _lag(now: status.Status) -> Mail | None:
    lasted = _trouble.seconds(present=bool(now.problems))
    unsynced = clock.age(now.last_sync_at) if now.last_sync_at else 0
    lag = unsynced if now.lag_seconds is None else now.lag_seconds
    if lag > status.MAX_LAG_SECONDS:
        subject = f"The sync is {lag:,.0f} s behind"
    elif lasted > status.MAX_LAG_SECONDS or (now.problems and unsynced > status.MAX_LAG_SECONDS):
        subject = "Likes cannot be taken or stored"
    else:
        return None
    lines = [problem.text for problem in now.problems]
    if now.pending:
        lines.append(f"{now.pending:,} changes are waiting in Redis.")
    return Mail(subject, [*lines, "`thumb_status` tells more."])


def _dead_letters(last_id: int) -> Mail | None:
    letters = DeadLetter.objects.filter(pk__gt=last_id).order_by("pk")
    if not (newest := letters.aggregate(newest=Max("pk"))["newest"]):
        return None
    letters = letters.filter(pk__lte=newest)
    first = letters.values_list("kind", "cause")[:EXAMPLES]
    return Mail(
        f"New dead letters: {letters.count():,}",
        [
            "These could not be stored or delivered, and will not be tried again.",
            "Events can be resent from the admin, or with `resend_thumb_events`.",
            "The admin lists them all under Dead letters. The first causes:",
            *(f"- {kind}: {cause[:500]}" for kind, cause in first),
        ],
        newest,
    )


def _drift(last_id: int) -> Mail | None:
    runs = Compensation.objects.completed().filter(pk__gt=last_id, repaired__gt=0)
    if not (count := sum(run.repaired for run in runs)):
        return None
    examples = [example for run in runs for example in run.examples]
    return Mail(
        f"Drift repaired by compensation: {count:,}",
        [
            "The counts are right again. Look for what changed likes or counts outside the sync.",
            *(f"- {example}" for example in examples[:EXAMPLES]),
        ],
        max(run.pk for run in runs),
    )


def _held_deletions(last_id: int) -> Mail | None:
    run = Compensation.objects.completed().filter(pk__gt=last_id).order_by("pk").last()
    if not run or not run.held:
        return None
    return Mail(
        "Compensation kept the likes of many missing items or users",
        ["If their table was being reloaded, there is nothing to do.", *run.held],
        run.pk,
    )


def _late_events(_last_id: int) -> Mail | None:
    late = {name: age for name, age in delivery.ages().items() if age > status.MAX_EVENT_SECONDS}
    if not late:
        return None
    return Mail(
        f"Events have waited {max(late.values()) / 60:,.0f} minutes: {', '.join(late)}",
        [
            "The receiver fails or cannot keep up, or no worker has its settings. None is lost.",
            "The worker's log has each failure.",
            *(f"To give up the {name}, run `retire_thumb_events {name}`." for name in late),
        ],
    )
