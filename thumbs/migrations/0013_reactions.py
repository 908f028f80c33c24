from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import thumbs.db.fields
from thumbs.db.indexes import TopIndex


def score_plain_likes(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for name in ("ThumbCount", "DailyCount"):
        rows = apps.get_model("thumbs", name).objects.using(editor.connection.alias)
        rows.update(score=models.F("count"))


class Migration(migrations.Migration):
    dependencies = [
        ("thumbs", "0012_joined_event_batches"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ReactionCount",
            fields=[
                ("item_type", thumbs.db.fields.ExactField(max_length=32, verbose_name="type")),
                ("item_id", thumbs.db.fields.ExactTextField(max_length=200, verbose_name="item")),
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "item_type",
                        "item_id",
                        "reaction",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("reaction", thumbs.db.fields.ExactField(max_length=24)),
                ("count", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RemoveIndex(
            model_name="thumb",
            name="thumb_likers",
        ),
        migrations.RemoveIndex(
            model_name="thumb",
            name="thumb_history",
        ),
        migrations.AddField(
            model_name="dailycount",
            name="score",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="thumb",
            name="reaction",
            field=thumbs.db.fields.ExactField(
                db_default="", default="", max_length=24, verbose_name="reaction"
            ),
        ),
        migrations.AddField(
            model_name="thumbcount",
            name="score",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddIndex(
            model_name="thumb",
            index=models.Index(
                fields=["item_type", "item_id", "reaction", "liked_at", "user"], name="thumb_likers"
            ),
        ),
        migrations.AddIndex(
            model_name="thumb",
            index=models.Index(
                fields=["user", "item_type", "liked_at", "item_id", "reaction"],
                name="thumb_history",
            ),
        ),
        migrations.RemoveIndex("thumbcount", "thumbcount_top"),
        migrations.RemoveIndex("dailycount", "dailycount_top"),
        migrations.RunPython(score_plain_likes, migrations.RunPython.noop),
        migrations.AddIndex(
            "thumbcount", TopIndex(fields=["item_type", "-score", "item_id"], name="thumbcount_top")
        ),
        migrations.AddIndex(
            "dailycount",
            TopIndex(
                fields=["item_type", "day", "-score", "item_id", "count"], name="dailycount_top"
            ),
        ),
    ]
