from typing import Any

from django.db.models.lookups import IStartsWith

from thumbs.db.fields import CollatedField


class UsernameField(CollatedField):
    """Names that differ only by case or accents are one name."""

    collations = {
        "mysql": "utf8mb4_unicode_520_ci",  # MariaDB's default equates all rare Han characters.
        "postgresql": "users_caseless",  # The first migration makes it.
        "sqlite": "NOCASE",
    }


@UsernameField.register_lookup
class _StartsWith(IStartsWith):
    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        """LIKE refuses this collation. It sorts U+FFFF after all else, so a range does the job."""
        column, params = compiler.compile(self.lhs)
        return f"{column} BETWEEN %s AND %s", [*params, self.rhs, f"{self.rhs}\uffff"]
