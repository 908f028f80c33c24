"""Mail to ADMINS, at most once an hour about each problem. Nothing here raises for an outage."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from math import inf
from time import monotonic
from typing import NamedTuple

from django.core.mail import get_connection, mail_admins
from django.db import transaction
from django.utils import timezone

from thumbs.db.outages import MYSQL_OUTAGES
from thumbs.errors import Unavailable
from thumbs.events import delivery
from thumbs.models import Alert, Compensation, DeadLetter
from thumbs.ops import status
from thumbs.redis import throttle
from thumbs.values.times import EPOCH

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 3600
EXAMPLES = 10
LAG = "lag"

_mailed_at: dict[str, float] = {}  # This process's own record, for when no store can keep one.


class Mail(NamedTuple):
    subject: str
    lines: list[str]


def check_all() -> None:
    check_lag()
    with suppress(*MYSQL_OUTAGES):
        _report("dead_letters", _dead_letters)
        _report("drift", _drift)
        _report("held_deletions", _held_deletions)
        _report("neglected_events", _neglected_events)


def check_lag() -> None:
    """Mail if the sync is behind. Call it from somewhere that outlives the worker."""
    mail = None
    with suppress(*MYSQL_OUTAGES):
        mail = _lag()
    if mail:
        try:
            _report(LAG, lambda _since: mail, send=_send_lag)
        except MYSQL_OUTAGES:
            _send_lag(mail)


def _send(mail: Mail) -> bool:
    try:
        # The console backend would print into a command's output, such as an export.
        backend = get_connection(stream=sys.stderr)
        mail_admins(mail.subject, "\n".join(mail.lines), connection=backend)
    except Exception as error:  # Each mail backend has errors of its own.
        logger.error("Could not mail the alert %r: %r", mail.subject, error)
        return False
    logger.warning("Alert: %s.", mail.subject)
    return True


def _report(
    problem: str,
    compose: Callable[[datetime], Mail | None],
    send: Callable[[Mail], bool] = _send,
) -> None:
    """Mail what happened since the last mail. A mail that is held back or fails goes out later."""
    now = timezone.now()
    last = Alert.objects.get_or_create(problem=problem, defaults={"sent_at": EPOCH})[0].sent_at
    if now - last < timedelta(seconds=PAUSE_SECONDS) or not (mail := compose(last)):
        return
    row = Alert.objects.filter(problem=problem, sent_at=last)
    with transaction.atomic():
        if row.select_for_update(skip_locked=True).first() and send(mail):
            row.update(sent_at=now)


def _send_lag(mail: Mail) -> bool:
    """Keep to the pause in Redis too, since MySQL being down is a common cause of lag."""
    if monotonic() - _mailed_at.get(LAG, -inf) < PAUSE_SECONDS:
        return False
    with suppress(Unavailable):
        if not throttle.claim(LAG, PAUSE_SECONDS):
            return False
    if _send(mail):
        _mailed_at[LAG] = monotonic()
        return True
    with suppress(Unavailable):
        throttle.give_back(LAG)
    return False


def _lag() -> Mail | None:
    now = status.pulse()
    if now.lag_seconds is not None:
        lag = now.lag_seconds
        lines = [
            f"{now.pending:,} changes are waiting in Redis.",
            "Check that the worker and beat are running." if now.mysql_up else "MySQL is down.",
        ]
    elif now.mysql_up and (last := status.last_sync_at()):
        lag = (timezone.now() - last).total_seconds()
        lines = ["Redis is down, so likes are refused and those it holds cannot be stored."]
    else:
        return None
    if lag <= status.MAX_LAG_SECONDS:
        return None
    return Mail(f"The sync is {lag:,.0f} s behind", [*lines, "`thumb_status` tells more."])


def _dead_letters(since: datetime) -> Mail | None:
    letters = DeadLetter.objects.filter(created_at__gt=since).order_by("created_at")
    if not (count := letters.count()):
        return None
    first = letters.values_list("kind", "cause")[:EXAMPLES]
    return Mail(
        f"New dead letters: {count:,}",
        [
            "These could not be stored or delivered, and will not be tried again.",
            "The admin lists them all under Dead letters. The first causes:",
            *(f"- {kind}: {cause[:500]}" for kind, cause in first),
        ],
    )


def _drift(since: datetime) -> Mail | None:
    runs = Compensation.objects.filter(finished_at__gt=since, repaired__gt=0)
    if not (count := sum(run.repaired for run in runs)):
        return None
    examples = [example for run in runs for example in run.examples]
    return Mail(
        f"Drift repaired by compensation: {count:,}",
        [
            "The counts are right again. Look for what changed likes or counts outside the sync.",
            *(f"- {example}" for example in examples[:EXAMPLES]),
        ],
    )


def _held_deletions(since: datetime) -> Mail | None:
    run = Compensation.objects.filter(finished_at__gt=since).order_by("pk").last()
    if not run or not run.held:
        return None
    return Mail(
        "Compensation kept the likes of many missing items or users",
        ["If their table was being reloaded, there is nothing to do.", *run.held],
    )


def _neglected_events(_since: datetime) -> Mail | None:
    if not (names := delivery.neglected()):
        return None
    return Mail(
        f"Events have waited an hour untried: {', '.join(names)}",
        [
            "The worker lacks the settings or the receiver, or cannot keep up. None is lost.",
            *(f"To give up the {name}, run `retire_thumb_events {name}`." for name in names),
        ],
    )
