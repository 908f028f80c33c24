"""Indexes that need more on one database than on the others."""

from typing import Any

from django.db import models


class TopIndex(models.Index):
    """Orders counts by score. Except on MySQL, it serves only queries that ask for `count > 0`.

    The other planners get no advice, and might search all of this index to look an item up.
    """

    def create_sql(self, model: Any, schema_editor: Any, using: str = "", **kwargs: Any) -> Any:
        only = models.Q(count__gt=0) if schema_editor.connection.vendor != "mysql" else None
        index = models.Index(fields=self.fields, name=self.name, condition=only)
        return index.create_sql(model, schema_editor, using, **kwargs)
