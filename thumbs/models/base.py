"""What the tables share."""

from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from thumbs.db.fields import ExactField


def exact(verbose_name: Any, max_length: int, **options: Any) -> "models.CharField[str, str]":
    return ExactField(verbose_name, max_length=max_length, **options)


class ItemRow(models.Model):
    item_type = exact(_("type"), 32)
    item_id = exact(_("item"), 64)

    class Meta:
        abstract = True
