"""What the top of a page says about the service's health."""

from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from thumbs.models import Compensation
from thumbs.ops.status import MAX_EVENT_SECONDS, MAX_LAG_SECONDS, Status
from thumbs.values import clock


class Finding(NamedTuple):
    text: str
    url: str = ""  # Where to see more.


def faults(status: Status) -> list[str]:
    """Say what keeps likes from being taken or stored, each with its cause."""
    texts = [problem.text for problem in status.problems]
    if status.direct:
        return texts
    if not status.redis_up:
        texts.insert(0, _("Nobody can like or unlike, and this page shows only what is stored."))
    elif not texts and (
        not status.last_sync_at or clock.age(status.last_sync_at) > MAX_LAG_SECONDS
    ):
        texts.append(_("No sync has run in the last minute. Check that the worker and beat run."))
    return texts


def warnings(status: Status) -> list[Finding]:
    """Say what needs a look, although likes may flow."""
    found = []
    if status.dead_letters:
        text = _("Some changes or events were given up. Read the dead letters, then delete them.")
        found.append(Finding(text, reverse("admin:thumbs_deadletter_changelist")))
    if (age := status.outbox_age_seconds or 0) > MAX_EVENT_SECONDS:
        text = _("Events have waited %(minutes)d minutes. Check their receiver and the worker.")
        found.append(Finding(text % {"minutes": age // 60}))
    runs = Compensation.objects.filter(dry_run=False).exclude(finished_at=None, error="")
    if run := runs.order_by("pk").last():
        url = reverse("admin:thumbs_compensation_change", args=[run.pk])
        if run.error:
            found.append(Finding(_("The last compensation failed."), url))
        elif run.held:
            found.append(
                Finding(_("Compensation kept the likes of many missing items or users."), url)
            )
    if status.unregistered_types:
        text = _("Likes are stored for types that nothing registers: %(types)s.")
        found.append(Finding(text % {"types": ", ".join(status.unregistered_types)}))
    return found
