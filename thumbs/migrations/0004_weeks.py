from collections import Counter
from datetime import timedelta
from typing import Any

from django.db import migrations, models

from thumbs.db.fields import ExactField
from thumbs.db.indexes import TopIndex

QUIET, KEPT = 5_000, 1_500
# Only MySQL and MariaDB have rows from before this migration.
BEST = """
    SELECT SQL_BIG_RESULT item_id, CAST(SUM(count) AS SIGNED) AS total
    FROM thumbs_dailycount FORCE INDEX (dailycount_top)
    WHERE item_type = %s AND day BETWEEN %s AND %s AND count > 0
    GROUP BY item_id ORDER BY total DESC, item_id LIMIT %s
"""


def find_leaders(apps: Any, schema_editor: Any) -> None:
    """Do for the stored daily counts what thumbs.sync.weeks does for new ones."""
    daily, weeks, leaders = (
        apps.get_model("thumbs", name).objects.db_manager(schema_editor.connection.alias)
        for name in ("DailyCount", "Week", "WeekLeader")
    )
    standing = daily.filter(count__gt=0)
    sizes: Counter[Any] = Counter()
    for item_type, day, size in standing.values_list("item_type", "day").annotate(
        size=models.Count("*")
    ):
        sizes.update({(item_type, day + timedelta(n)): size for n in range(7)})
    for (item_type, day), size in sizes.items():
        week = weeks.model(item_type=item_type, day=day, changes=size)
        if size > QUIET:
            with schema_editor.connection.cursor() as cursor:
                cursor.execute(BEST, [item_type, day - timedelta(6), day, KEPT])
                best = cursor.fetchall()
            leaders.bulk_create(
                leaders.model(item_type=item_type, item_id=item_id, day=day, count=total)
                for item_id, total in best
            )
            week.leaders = len(best)
            if len(best) == KEPT:
                week.cutoff_id, week.cutoff_count = best[-1]
        weeks.bulk_create([week])


class Migration(migrations.Migration):
    dependencies = [
        ("thumbs", "0003_unname_events"),
    ]

    operations = [
        migrations.CreateModel(
            name="Week",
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
                ("changes", models.BigIntegerField()),
                ("leaders", models.IntegerField(null=True)),
                ("cutoff_count", models.BigIntegerField(db_default=0)),
                (
                    "cutoff_id",
                    ExactField(db_default="", max_length=64),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="WeekLeader",
            fields=[
                (
                    "item_type",
                    ExactField(max_length=32, verbose_name="type"),
                ),
                (
                    "item_id",
                    ExactField(max_length=64, verbose_name="item"),
                ),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "item_type",
                        "item_id",
                        "day",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("day", models.DateField()),
                ("count", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    TopIndex(
                        fields=["item_type", "day", "-count", "item_id"], name="weekleader_top"
                    )
                ],
            },
        ),
        migrations.RunPython(find_leaders, migrations.RunPython.noop),
    ]
