"""The column in which a registered model mirrors its stored like count."""

from typing import Any

from django.db import models


class ThumbCountField(models.PositiveIntegerField):
    """A count that only the sync writes: `save()` leaves it alone, however stale the instance."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"default": 0, "editable": False, **kwargs})

    def pre_save(self, model_instance: models.Model, add: bool) -> int | models.F:
        return 0 if add else models.F(self.attname)
