"""Columns for a queryset that the ORM cannot write, or only at a cost to each query."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from django.db import models
from django.db.models.expressions import RawSQL

from thumbs.db.dialect import sql
from thumbs.values.ids import PrimaryKey, TextKey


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


def as_keys(key: PrimaryKey, ids: Iterable[str]) -> list[object]:
    """Give ids for `pk__in`. MySQL refuses to compare a column with text that it cannot hold."""
    if not isinstance(key, TextKey):
        return list(ids)
    return [each if each.isascii() else RawSQL(sql.as_key(key), [each]) for each in ids]


def beyond(order: Sequence[str], position: Sequence[int], *, inclusive: bool = False) -> models.Q:
    """Match the rows that follow a position, in a way that reads one range of an index."""
    names = [field.lstrip("-") for field in order]
    operators = ["lt" if field.startswith("-") else "gt" for field in order]
    one_way = len(set(operators)) == 1
    operators[-1] += "e" if inclusive else ""
    if sql.SEEKS_BY_ROW and one_way:
        row = partial(models.Func, function="", output_field=models.Field())
        compare = models.Field.get_class_lookups()[operators[-1]]
        return models.Q(compare(row(*names), row(*map(models.Value, position))))
    after = models.Q()
    for n, name in enumerate(names):
        past = (f"{name}__{operators[n]}", position[n])
        after |= models.Q(*zip(names[:n], position, strict=False), past)
    return after
