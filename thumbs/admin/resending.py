"""Sending dead letters' events again."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from thumbs.events import resending
from thumbs.models import DeadLetter

MAX_LETTERS = 1000


@admin.action(description=gettext_lazy("Resend the selected events"), permissions=["resend"])
def resend_events(
    modeladmin: "admin.ModelAdmin[Any]", request: HttpRequest, queryset: QuerySet[DeadLetter]
) -> None:
    def log(letters: list[DeadLetter]) -> None:
        LogEntry.objects.log_actions(request.user.pk, letters, CHANGE, _("Resent."))  # type: ignore[arg-type]

    keys = list(queryset.values_list("pk", flat=True)[: MAX_LETTERS + 1])
    if len(keys) > MAX_LETTERS:
        text = _("Select at most %(most)d letters at a time, or run `resend_thumb_events`.")
        messages.error(request, text % {"most": MAX_LETTERS})
        return
    letters = DeadLetter.objects.filter(pk__in=keys)
    if events := resending.resend(letters, log):
        messages.success(request, _("Events queued again: %(count)d.") % {"count": events})
    if letters.exists():
        messages.warning(request, _("Only events whose destination is in use can be resent."))
