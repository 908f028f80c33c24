from typing import Any

from django.db.models import lookups

from thumbs.db.fields import CollatedField


class UsernameField(CollatedField):
    """Names that differ only by case or accents are one name."""

    collations = {
        "mysql": "utf8mb4_unicode_520_ci",  # MariaDB's default equates all rare Han characters.
        "postgresql": "users_caseless",  # The first migration makes it.
        "sqlite": "NOCASE",
    }


@UsernameField.register_lookup
class _StartsWith(lookups.IStartsWith):
    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        """LIKE refuses this collation. It sorts U+FFFF after all else, so a range does the job."""
        column, params = compiler.compile(self.lhs)
        return f"{column} BETWEEN %s AND %s", [*params, self.rhs, f"{self.rhs}\uffff"]


class _Pattern(lookups.Lookup):
    def process_lhs(self, compiler: Any, connection: Any, lhs: Any = None) -> Any:
        """PostgreSQL matches a pattern only in a collation that equates no two texts."""
        column, params = super().process_lhs(compiler, connection, lhs)
        plain = f'({column} COLLATE "und-x-icu")' if connection.vendor == "postgresql" else column
        return plain, params


for _name in ("contains", "icontains", "startswith", "endswith", "iendswith", "regex", "iregex"):
    _stock = UsernameField.get_class_lookups()[_name]
    UsernameField.register_lookup(type(_stock.__name__, (_stock, _Pattern), {}))
