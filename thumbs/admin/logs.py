"""Lists of what the sync has done."""

from collections import Counter
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.db.models.functions import Left
from django.http import HttpRequest
from django.template.defaultfilters import date
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from thumbs.admin.base import ReadOnlyAdmin
from thumbs.admin.resending import resend_events
from thumbs.admin.wording import translated
from thumbs.models import DeadLetter, Rebuild, SliceLog

EXCERPT = 40


@admin.register(SliceLog)
class SliceAdmin(ReadOnlyAdmin):
    list_display = ["time", "shard", "size", "duration", "most_changed"]
    list_filter = ["sealed_at"]
    ordering = ["-sealed_at", "-pk"]

    @admin.display(description=_("sealed at"))
    def time(self, log: SliceLog) -> str:
        return date(timezone.localtime(log.sealed_at), "Y-m-d H:i:s")

    @admin.display(description=_("seconds"))
    def duration(self, log: SliceLog) -> str:
        return f"{log.seconds:.2f}"

    @admin.display(description=_("most changed items"))
    def most_changed(self, log: SliceLog) -> str:
        return ", ".join(f"{item} ({n})" for item, n in Counter(log.hottest).most_common(3))


@admin.register(DeadLetter)
class DeadLetterAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "kind", "reason", "excerpt"]
    fields = ["created_at", "kind", "reason", "record"]
    list_filter = ["kind", "created_at"]
    ordering = ["-created_at", "-pk"]
    has_delete_permission = admin.ModelAdmin.has_delete_permission
    actions = [resend_events]

    def has_resend_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("thumbs.change_deadletter")

    def get_queryset(self, request: HttpRequest) -> QuerySet[DeadLetter]:
        # A record may be a whole batch of events.
        letters = super().get_queryset(request).defer("record")
        return letters.annotate(start=Left("record", EXCERPT + 1))

    @admin.display(description=_("cause"))
    def reason(self, letter: DeadLetter) -> str:
        return translated(letter.cause)

    @admin.display(description=_("record"))
    def excerpt(self, letter: Any) -> str:
        return Truncator(letter.start).chars(EXCERPT)


@admin.register(Rebuild)
class RebuildAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "shard", "cause", "lost_since"]
