import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

from thumbs.db.fields import ExactField
from thumbs.db.indexes import TopIndex


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("problem", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("sent_at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Compensation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "started_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, verbose_name="started at"
                    ),
                ),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished at")),
                (
                    "checked",
                    models.PositiveBigIntegerField(default=0, verbose_name="items checked"),
                ),
                ("repaired", models.PositiveBigIntegerField(default=0, verbose_name="repaired")),
                ("examples", models.JSONField(default=list, verbose_name="first repairs")),
            ],
            options={
                "verbose_name": "compensation",
                "verbose_name_plural": "compensations",
            },
        ),
        migrations.CreateModel(
            name="DeadLetter",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("change", "Change"), ("events", "Events")],
                        default="change",
                        max_length=16,
                        verbose_name="kind",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, verbose_name="time"
                    ),
                ),
                ("record", models.TextField(verbose_name="record")),
                ("cause", models.TextField(verbose_name="cause")),
            ],
            options={
                "verbose_name": "dead letter",
                "verbose_name_plural": "dead letters",
            },
        ),
        migrations.CreateModel(
            name="Rebuild",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("shard", models.PositiveSmallIntegerField(verbose_name="shard")),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("wiped", "Redis was empty"),
                            ("mismatch", "Redis or the database went back in time"),
                            ("manual", "An operator asked for it"),
                        ],
                        max_length=16,
                        verbose_name="cause",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="time"),
                ),
                (
                    "lost_since",
                    models.DateTimeField(null=True, verbose_name="changes may be lost since"),
                ),
            ],
            options={
                "verbose_name": "rebuild",
                "verbose_name_plural": "rebuilds",
            },
        ),
        migrations.CreateModel(
            name="SliceLog",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("shard", models.PositiveSmallIntegerField(verbose_name="shard")),
                (
                    "slice_id",
                    ExactField(max_length=64, verbose_name="slice"),
                ),
                ("sealed_at", models.DateTimeField(db_index=True, verbose_name="sealed at")),
                ("size", models.PositiveBigIntegerField(verbose_name="changes")),
                ("seconds", models.FloatField(verbose_name="seconds from seal to commit")),
                ("hottest", models.JSONField(default=dict, verbose_name="most changed items")),
            ],
            options={
                "verbose_name": "slice",
                "verbose_name_plural": "slices",
            },
        ),
        migrations.CreateModel(
            name="SyncCursor",
            fields=[
                ("shard", models.PositiveSmallIntegerField(primary_key=True, serialize=False)),
                ("shard_count", models.PositiveSmallIntegerField()),
                ("slice_id", ExactField(default="", max_length=64)),
                ("position", models.PositiveBigIntegerField(default=0)),
                ("done", models.BooleanField(default=True)),
                ("verbatim", models.BooleanField(default=True)),
                ("latest_seal", models.BigIntegerField(default=0)),
                ("stored_until", models.DateTimeField(null=True)),
                ("last_run_at", models.DateTimeField(null=True)),
                ("changes_stored", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="DailyCount",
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
                        fields=["item_type", "day", "-count", "item_id"], name="dailycount_top"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Deletion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("shard", models.PositiveSmallIntegerField(db_index=True)),
                (
                    "item_type",
                    ExactField(default="", max_length=32),
                ),
                ("item_id", ExactField(default="", max_length=64)),
                ("user_id", ExactField(default="", max_length=64)),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["item_type", "item_id"], name="deletion_item")],
            },
        ),
        migrations.CreateModel(
            name="EventBatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("destination", models.CharField(max_length=16)),
                ("payload", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["destination", "id"], name="eventbatch_queue")],
            },
        ),
        migrations.CreateModel(
            name="ThumbCount",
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
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("count", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    TopIndex(fields=["item_type", "-count", "item_id"], name="thumbcount_top")
                ],
            },
        ),
        migrations.CreateModel(
            name="Thumb",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "item_type",
                    ExactField(max_length=32, verbose_name="type"),
                ),
                (
                    "item_id",
                    ExactField(max_length=64, verbose_name="item"),
                ),
                ("liked_at", models.DateTimeField(verbose_name="liked at")),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="user",
                    ),
                ),
            ],
            options={
                "verbose_name": "thumb",
                "verbose_name_plural": "thumbs",
                "indexes": [
                    models.Index(
                        fields=["item_type", "item_id", "liked_at", "user"], name="thumb_likers"
                    ),
                    models.Index(
                        fields=["user", "item_type", "liked_at", "item_id"], name="thumb_history"
                    ),
                    models.Index(fields=["liked_at"], name="thumb_recent"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("item_type", "item_id", "user"), name="thumb_once"
                    )
                ],
            },
        ),
    ]
