from typing import Any

import django.utils.timezone
from django.db import migrations, models


def note_what_was_mailed(apps: Any, editor: Any) -> None:
    """Alerts went by the time of the last mail, and now go by the last row that it told of."""
    alias = editor.connection.alias
    for problem, model, time in (
        ("dead_letters", "DeadLetter", "created_at"),
        ("drift", "Compensation", "finished_at"),
    ):
        for alert in apps.get_model("thumbs", "Alert").objects.using(alias).filter(problem=problem):
            told = (
                apps.get_model("thumbs", model)
                .objects.using(alias)
                .filter(**{f"{time}__lte": alert.sent_at})
            )
            alert.last_id = told.aggregate(last=models.Max("pk"))["last"] or 0
            alert.save()


class Migration(migrations.Migration):
    dependencies = [
        ("thumbs", "0004_boards"),
    ]

    operations = [
        migrations.AddField(
            model_name="alert",
            name="last_id",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="deletion",
            name="created_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="synccursor",
            name="advanced_at",
            field=models.DateTimeField(auto_now=True, null=True),
        ),
        migrations.RunPython(
            note_what_was_mailed, migrations.RunPython.noop, hints={"model_name": "alert"}
        ),
    ]
