from datetime import timedelta
from typing import Any

from django.db import migrations, models
from django.utils import timezone

from thumbs.db.fields import ExactField


def sum_days(apps: Any, schema_editor: Any) -> None:
    daily, totals = (
        apps.get_model("thumbs", name).objects.db_manager(schema_editor.connection.alias)
        for name in ("DailyCount", "DayTotal")
    )
    recent = daily.filter(day__gte=timezone.now().date() - timedelta(days=32))
    sums = recent.values("item_type", "day").annotate(likes=models.Sum("count"))
    totals.bulk_create(totals.model(**each) for each in sums)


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
        migrations.CreateModel(
            name="DayTotal",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "item_type",
                        "day",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("item_type", ExactField(max_length=32)),
                ("day", models.DateField()),
                ("likes", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RunPython(sum_days, migrations.RunPython.noop),
    ]
