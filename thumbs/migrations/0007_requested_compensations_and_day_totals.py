from datetime import timedelta
from typing import Any

from django.db import migrations, models
from django.utils import timezone


def sum_days(apps: Any, schema_editor: Any) -> None:
    daily, weeks = (
        apps.get_model("thumbs", name).objects.db_manager(schema_editor.connection.alias)
        for name in ("DailyCount", "Week")
    )
    recent = weeks.filter(day__gte=timezone.now().date() - timedelta(days=32))
    for key in recent.values("item_type", "day"):
        found = daily.filter(**key).aggregate(likes=models.Sum("count", default=0))
        weeks.filter(**key).update(last_day_likes=found["likes"])


class Migration(migrations.Migration):
    dependencies = [
        ("thumbs", "0006_unlikes_and_vanished_items"),
    ]

    operations = [
        migrations.AddField(
            model_name="compensation",
            name="dry_run",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="compensation",
            name="error",
            field=models.CharField(db_default="", default="", max_length=500),
        ),
        migrations.AddField(
            model_name="compensation",
            name="waiting",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="week",
            name="last_day_likes",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.RunPython(sum_days, migrations.RunPython.noop),
    ]
