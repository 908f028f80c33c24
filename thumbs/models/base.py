"""What the tables share."""

from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from thumbs.db.fields import ExactField, ExactTextField
from thumbs.values.ids import ID_LENGTH


def exact(verbose_name: Any, max_length: int, **options: Any) -> "models.CharField[str, str]":
    return ExactField(verbose_name, max_length=max_length, **options)


def any_id(verbose_name: Any = None, **options: Any) -> "models.CharField[str, str]":
    return ExactTextField(verbose_name, max_length=ID_LENGTH, **options)


class ItemRow(models.Model):
    item_type = exact(_("type"), 32)
    item_id = any_id(_("item"))

    class Meta:
        abstract = True
