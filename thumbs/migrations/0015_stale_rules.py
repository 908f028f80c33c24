from django.db import migrations, models

import thumbs.db.fields


class Migration(migrations.Migration):
    dependencies = [
        ("thumbs", "0014_views"),
    ]

    operations = [
        migrations.CreateModel(
            name="StaleRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("item_type", thumbs.db.fields.ExactField(max_length=32, verbose_name="type")),
                ("item_id", thumbs.db.fields.ExactTextField(max_length=200, verbose_name="item")),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
