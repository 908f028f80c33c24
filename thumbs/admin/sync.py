"""The sync's page: what waits, what was stored lately, and a button to sync now."""

from contextlib import suppress
from time import monotonic
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST

from thumbs.admin.actions import REQUEST_SECONDS
from thumbs.admin.base import PageAdmin, register_page
from thumbs.admin.people import usernames
from thumbs.errors import Unavailable
from thumbs.models import SliceLog
from thumbs.ops import jobs
from thumbs.ops.status import status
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
        return [*super().get_urls(), self.route("now/", require_POST(self.sync_now), "now")]

    def context(self, request: HttpRequest) -> dict[str, Any]:
        found, records = status(), []
        with suppress(Unavailable):
            records = waiting.newest(SHOWN) if found.redis_up else []
        names = usernames(record.user for record in records)
        return {
            "status": found,
            "may_see_likes": request.user.has_perm("thumbs.view_thumb"),
            "may_sync": request.user.has_perm(SYNC_PERMISSION),
            "changes": [
                {
                    "time": from_stamp(time),
                    "user": names.get(user, user),
                    "item": item,
                    "liked": kind == LIKE,
                }
                for item, user, kind, time, _stamp in records
            ],
            "slices": SliceLog.objects.order_by("-sealed_at")[:SHOWN],
        }

    def sync_now(self, request: HttpRequest) -> HttpResponse:
        if not request.user.has_perm(SYNC_PERMISSION):
            raise PermissionDenied
        sizes: list[int] = []
        try:
            finished = _sync_briefly(sizes.append)
        except Unavailable as error:
            messages.error(request, _("The sync could not finish. %(cause)s") % {"cause": error})
        except OperationalError:
            messages.error(request, _("The database is busy, perhaps with another sync."))
        else:
            count = sum(sizes)
            text = ngettext("Stored %(count)d change.", "Stored %(count)d changes.", count)
            messages.success(request, text % {"count": count})
            if not finished:
                messages.warning(request, _("More are waiting. Sync again, or let a worker do it."))
        return redirect(reverse("admin:thumbs_sync_changelist", current_app=self.admin_site.name))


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
