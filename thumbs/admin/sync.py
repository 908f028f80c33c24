"""The sync's page: what waits, what was stored lately, and a button to sync now."""

from contextlib import suppress
from time import monotonic
from typing import Any, cast

from django.contrib import messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import OperationalError
from django.http import HttpRequest
from django.urls import URLPattern
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from thumbs.admin.actions import REQUEST_SECONDS
from thumbs.admin.base import PageAdmin, register_page
from thumbs.admin.names import usernames
from thumbs.errors import Unavailable
from thumbs.models import SliceLog
from thumbs.ops import jobs
from thumbs.ops.status import Status
from thumbs.redis import waiting
from thumbs.redis.keys import shards
from thumbs.sync.loop import Loop, Progress
from thumbs.values.records import LIKE
from thumbs.values.times import from_stamp

SHOWN = 20
SYNC_PERMISSION = "thumbs.change_slicelog"


class SyncPage(PageAdmin):
    permission = "thumbs.view_slicelog"

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.button("now/", self.sync_now, SYNC_PERMISSION)]

    def context(self, request: HttpRequest, found: Status) -> dict[str, Any]:
        records = []
        with suppress(Unavailable):
            records = waiting.newest(SHOWN) if found.redis_up else []
        names = usernames(record.user for record in records)
        return {
            "may_see_likes": request.user.has_perm("thumbs.view_thumb"),
            "may_sync": request.user.has_perm(SYNC_PERMISSION),
            "changes": [
                {
                    "time": from_stamp(time),
                    "user": names.get(user, user),
                    "item": item,
                    "liked": kind == LIKE,
                }
                for item, user, kind, time, *_rest in records
            ],
            "slices": SliceLog.objects.order_by("-sealed_at")[:SHOWN],
        }

    def sync_now(self, request: HttpRequest) -> None:
        sizes: list[int] = []
        finished = None
        try:
            finished = _sync_briefly(sizes.append)
        except Unavailable as error:
            messages.error(request, _("The sync could not finish. %(cause)s") % {"cause": error})
        except OperationalError:
            messages.error(request, _("The database is busy, perhaps with another sync."))
        else:
            messages.success(request, _stored(sum(sizes)))
            if not finished:
                messages.warning(request, _("More are waiting. Sync again, or let a worker do it."))
        if finished is None and not any(sizes):  # It failed before it stored anything.
            return
        LogEntry.objects.create(
            user=cast(Any, request.user),
            content_type=ContentType.objects.get_for_model(SliceLog),
            object_repr=_("Sync now"),
            action_flag=CHANGE,
            change_message=_stored(sum(sizes)),
        )


def _stored(count: int) -> str:
    text = ngettext("Stored %(count)d change.", "Stored %(count)d changes.", count)
    return text % {"count": count}


def _sync_briefly(progress: Progress) -> bool:
    """Sync for as long as a request may take. False if that was not enough."""
    deadline = monotonic() + REQUEST_SECONDS
    for shard in shards():
        loop = Loop(shard, progress=progress)
        while loop.turn():
            if monotonic() > deadline:
                return False
    jobs.sync_all(budget=0, progress=progress)  # Little is left but a step of the deletions.
    return True


register_page("Sync", gettext_lazy("Sync"), SyncPage)
