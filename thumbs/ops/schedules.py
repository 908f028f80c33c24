"""When the periodic work runs. Each `migrate` writes it into django-celery-beat's tables."""

from datetime import UTC, datetime, time, timedelta
from typing import Any

from django.apps import apps as installed_apps
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from thumbs.db.identity import installed_at
from thumbs.models import Compensation
from thumbs.values.times import day_of

SYNC_TASK = "thumbs.tasks.sync"
COMPENSATE_TASK = "thumbs.tasks.compensate"
SYNC_SECONDS = 10
CATCH_UP_SECONDS = 300
COMPENSATE_AT = time(2, 0)


def install_after_migrate(*, using: str, apps: Any = None, **_: Any) -> None:
    """Install, once the tables are there. `flush` sends the same signal, without `apps`."""
    if apps and using == DEFAULT_DB_ALIAS and installed_apps.is_installed("django_celery_beat"):
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes("django_celery_beat")):
            install()


def install() -> None:
    """Create or update the periodic tasks. One that an operator has disabled stays so."""
    from django_celery_beat.models import CrontabSchedule, IntervalSchedule, PeriodicTask

    def every(seconds: int) -> dict[str, Any]:
        return {"interval": _row(IntervalSchedule, every=seconds, period=IntervalSchedule.SECONDS)}

    nightly = _row(
        CrontabSchedule,
        minute=str(COMPENSATE_AT.minute),
        hour=str(COMPENSATE_AT.hour),
        day_of_week="*",
        day_of_month="*",
        month_of_year="*",
        timezone=settings.TIME_ZONE,
    )
    for name, task, when, expiry in (
        ("sync", SYNC_TASK, every(SYNC_SECONDS), 3 * SYNC_SECONDS),
        ("nightly compensation", COMPENSATE_TASK, {"crontab": nightly}, CATCH_UP_SECONDS),
        ("missed compensation", COMPENSATE_TASK, every(CATCH_UP_SECONDS), CATCH_UP_SECONDS),
    ):
        fields = {"task": task, "interval": None, "crontab": None, "expire_seconds": expiry}
        PeriodicTask.objects.update_or_create(name=f"thumbs: {name}", defaults=fields | when)


def compensation_is_due() -> bool:
    """Tell whether a night has come since the last compensation that finished, or the install."""
    night = last_night(timezone.now())
    # A run that is dated after the coming night was made while the clock was ahead.
    tonight = (night, night + timedelta(hours=25))
    done = Compensation.objects.completed().filter(started_at__range=tonight)
    return not done.exists() and (installed_at() or night) < night


def last_night(now: datetime) -> datetime:
    """Give the latest 02:00 in TIME_ZONE: the first if it repeats, and 03:00 if it is skipped."""
    zone, day = timezone.get_default_timezone(), day_of(now)
    while (night := datetime.combine(day, COMPENSATE_AT, zone).astimezone(UTC)) > now:
        day -= timedelta(days=1)
    return night


def _row(model: Any, **fields: Any) -> Any:
    """Get or create a schedule. The tables allow duplicates, which get_or_create() does not."""
    return model.objects.filter(**fields).first() or model.objects.create(**fields)
