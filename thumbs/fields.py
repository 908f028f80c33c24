"""The columns in which a registered model mirrors its stored count and score."""

from typing import Any

from django.db import models


class _Mirror(models.IntegerField):
    """A number that only the sync writes: `save()` leaves it alone, however stale the instance."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"default": 0, "editable": False, **kwargs})

    def pre_save(self, model_instance: models.Model, add: bool) -> int | models.F:
        return 0 if add else models.F(self.attname)


class ThumbCountField(_Mirror, models.PositiveIntegerField):
    """The number of people who like the row."""


class ThumbScoreField(_Mirror, models.BigIntegerField):
    """The sum of the weights of the row's reactions."""
