from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("thumbs", "0011_any_id"),
    ]

    operations = [
        migrations.AddField(
            model_name="eventbatch",
            name="version",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
    ]
