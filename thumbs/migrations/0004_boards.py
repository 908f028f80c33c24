from django.db import migrations, models

from thumbs.db.fields import ExactField, ExactTextField


class Migration(migrations.Migration):
    dependencies = [
        ("thumbs", "0003_unname_events"),
    ]

    operations = [
        migrations.CreateModel(
            name="Board",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("item_type", ExactField(max_length=32)),
                ("period", ExactField(max_length=8)),
                ("day", models.DateField()),
                ("group", ExactTextField(max_length=200)),
                ("is_draft", models.BooleanField()),
                ("size", models.IntegerField()),
                ("places", models.JSONField(default=list)),
                ("is_whole", models.BooleanField(default=True)),
                ("upkeep", models.IntegerField(default=0)),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("item_type", "day", "group", "period", "is_draft"),
                        name="board_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="RankingLock",
            fields=[
                ("id", models.IntegerField(primary_key=True, serialize=False)),
                ("turns", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
