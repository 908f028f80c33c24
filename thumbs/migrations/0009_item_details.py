from django.db import migrations, models

import thumbs.db.fields


class Migration(migrations.Migration):
    dependencies = [
        ("thumbs", "0008_direct_mode"),
    ]

    operations = [
        migrations.CreateModel(
            name="ItemDetail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("item_type", thumbs.db.fields.ExactField(max_length=32, verbose_name="type")),
                ("item_id", thumbs.db.fields.ExactField(max_length=64, verbose_name="item")),
                (
                    "owner",
                    thumbs.db.fields.ExactField(
                        blank=True, default="", max_length=64, verbose_name="owner"
                    ),
                ),
                (
                    "group",
                    thumbs.db.fields.ExactTextField(
                        blank=True, default="", max_length=200, verbose_name="group"
                    ),
                ),
                ("open", models.BooleanField(default=True, verbose_name="open to likes")),
            ],
            options={
                "verbose_name": "item",
                "verbose_name_plural": "items",
                "indexes": [
                    models.Index(fields=["item_type", "group", "item_id"], name="itemdetail_group"),
                    models.Index(fields=["owner"], name="itemdetail_owner"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("item_type", "item_id"), name="itemdetail_once")
                ],
            },
        ),
    ]
