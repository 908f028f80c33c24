from django.db import migrations, models

import thumbs.db.fields


class Migration(migrations.Migration):
    dependencies = [
        ("thumbs", "0013_reactions"),
    ]

    operations = [
        migrations.CreateModel(
            name="ViewCount",
            fields=[
                ("item_type", thumbs.db.fields.ExactField(max_length=32, verbose_name="type")),
                ("item_id", thumbs.db.fields.ExactTextField(max_length=200, verbose_name="item")),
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
            },
        ),
        migrations.CreateModel(
            name="ViewCursor",
            fields=[
                (
                    "shard",
                    thumbs.db.fields.ExactField(max_length=64, primary_key=True, serialize=False),
                ),
                ("slice_id", models.BigIntegerField(default=0)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ViewerBucket",
            fields=[
                ("number", models.PositiveSmallIntegerField(primary_key=True, serialize=False)),
                ("viewers", models.BinaryField(default=b"")),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
