"""Widen item ids. MySQL copies one table at a time, and leaves alone one that is done already."""

from django.db import migrations

from thumbs.db.fields import ExactTextField

ITEM_ROWS = (
    "thumb",
    "thumbcount",
    "dailycount",
    "unlike",
    "stalemirror",
    "unrankedchange",
    "itemdetail",
)


class Migration(migrations.Migration):
    dependencies = [("thumbs", "0010_guests")]

    operations = [
        *(
            migrations.AlterField(
                model, "item_id", ExactTextField(max_length=200, verbose_name="item")
            )
            for model in ITEM_ROWS
        ),
        migrations.AlterField("deletion", "item_id", ExactTextField(default="", max_length=200)),
    ]
