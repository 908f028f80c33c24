"""Columns for a queryset that the ORM cannot write, or only at a cost to each query."""

from typing import Any

from django.db import models
from django.db.models.expressions import RawSQL

from thumbs.db.dialect import sql
from thumbs.values.ids import PrimaryKey


def of_related(model: type[models.Model], foreign_key: str, name: str) -> RawSQL:
    """Give a field of a related row. Given a join to a small table, MariaDB sorts the large one."""
    key: Any = model._meta.get_field(foreign_key)
    field = key.related_model._meta.get_field(name)
    return RawSQL(
        f"SELECT r.{sql.quoted(field.column)} FROM {sql.table(field.model)} r"
        f" WHERE r.{sql.key_column(field.model)} = {sql.table(model)}.{sql.quoted(key.column)}",
        [],
        field,
    )


def rfc_3339(column: str) -> RawSQL:
    """Let the database write a time, so that Python neither parses nor formats it."""
    return RawSQL(sql.rfc_3339(column), [], models.CharField())


def as_id(key: PrimaryKey, column: models.F) -> models.Func:
    """Give a primary key as the id that an `item_id` column would hold."""
    template = sql.as_id(key, "%(expressions)s")
    return models.Func(column, template=template, output_field=models.CharField())
