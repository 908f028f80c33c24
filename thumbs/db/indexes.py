"""Indexes that need more on one database than on the others."""

from typing import Any

from django.db import models


class TopIndex(models.Index):
    """Orders counts by score. On PostgreSQL it serves only queries that ask for `count > 0`.

    That planner takes no advice, and might search all of this index for each item that it looks up.
    """

    def create_sql(self, model: Any, schema_editor: Any, using: str = "", **kwargs: Any) -> Any:
        only = models.Q(count__gt=0) if schema_editor.connection.vendor == "postgresql" else None
        index = models.Index(fields=self.fields, name=self.name, condition=only)
        return index.create_sql(model, schema_editor, using, **kwargs)
