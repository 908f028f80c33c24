"""django-celery-beat's actions, made to ask for a permission, to log, and to tell the truth.

They are changed in place, which covers a project's own subclass too.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.apps import apps
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from thumbs.ops import jobs, schedules

Action = Callable[[Any, HttpRequest, QuerySet[Any]], None]


def _logged(action: Any) -> Action:
    @wraps(action)
    def logged(modeladmin: Any, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        chosen = list(queryset.all())  # The action may take them out of the list's filter.
        try:
            action(modeladmin, request, queryset)
        except BrokerError as error:
            messages.error(request, _("The broker is unavailable: %(cause)s") % {"cause": error})
        else:
            for task in chosen:
                modeladmin.log_change(request, task, str(action.short_description))

    return logged


def _with_own_tasks(run_tasks: Action) -> Action:
    """The original says "successfully run" of a message that it has only sent."""

    @wraps(run_tasks)
    def run(modeladmin: Any, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        if queryset.filter(task=schedules.SYNC_TASK).exists():
            tasks.sync.apply_async()
            _tell(request, _("A sync was asked for."), reverse("admin:thumbs_sync_changelist"))
        if queryset.filter(task=schedules.COMPENSATE_TASK).exists():
            url = reverse("admin:thumbs_compensation_change", args=[jobs.request_compensation().pk])
            jobs.start_requested()
            _tell(request, _("A compensation was asked for."), url)
        if others := queryset.exclude(task__in=[schedules.SYNC_TASK, schedules.COMPENSATE_TASK]):
            run_tasks(modeladmin, request, others)

    return run


def _tell(request: HttpRequest, text: str, url: str) -> None:
    messages.success(request, format_html('{} <a href="{}">{}</a>', text, url, _("See more")))


if apps.is_installed("django_celery_beat"):
    from django_celery_beat.admin import PeriodicTaskAdmin
    from kombu.exceptions import OperationalError as BrokerError

    from thumbs import tasks

    PeriodicTaskAdmin.run_tasks = _with_own_tasks(PeriodicTaskAdmin.run_tasks)
    for name in PeriodicTaskAdmin.actions:
        guarded = admin.action(_logged(getattr(PeriodicTaskAdmin, name)), permissions=["change"])
        setattr(PeriodicTaskAdmin, name, guarded)
