"""Text columns that compare alike on every database, whatever its default collation."""

from typing import TYPE_CHECKING, Any, ClassVar

from django.db import models

if TYPE_CHECKING:
    _CharField = models.CharField[Any, Any]
else:
    _CharField = models.CharField


class CollatedField(_CharField):
    collations: ClassVar[dict[str, str]]  # By vendor.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # PostgreSQL's back end reads this attribute, to tell whether LIKE could use an index.
        super().__init__(*args, db_collation=self.collations["postgresql"], **kwargs)

    def deconstruct(self) -> Any:
        name, path, args, kwargs = super().deconstruct()
        del kwargs["db_collation"]
        return name, path, args, kwargs

    def db_parameters(self, connection: Any) -> Any:
        collation = self.collations.get(connection.vendor)
        return {**super().db_parameters(connection), "collation": collation}


class ExactField(CollatedField):
    """An ASCII name or id, which compares and sorts byte by byte."""

    collations = {"mysql": "ascii_bin", "postgresql": "C"}


class ExactTextField(CollatedField):
    """Any text, which compares and sorts by code point. MySQL ignores spaces at its end."""

    collations = {"mysql": "utf8mb4_bin", "postgresql": "C"}
