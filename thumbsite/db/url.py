"""Django's settings for DATABASE_URL."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured

from thumbsite.db.mysql import tls

_READ_COMMITTED = 2  # In psycopg's IsolationLevel.


def settings_of(parsed: dict[str, Any], *, timeout: int) -> dict[str, Any]:
    """Complete what django-environ read from the URL."""
    given = parsed.get("OPTIONS", {})
    limits = {"connect_timeout": 2, "read_timeout": timeout}
    match parsed.get("ENGINE", "").rpartition(".")[2]:
        case "mysql":
            own = {
                "ENGINE": "thumbsite.db.mysql",
                "HOST": given.get("unix_socket", parsed["HOST"]),  # For dbshell.
                "OPTIONS": {
                    "charset": "utf8mb4",
                    # MySQL then drops a silent client, and so frees a vanished worker's locks.
                    "init_command": "SET sql_mode = 'STRICT_TRANS_TABLES', wait_timeout = 60",
                    **limits,
                    **tls.translate(given),
                },
                "TEST": {"CHARSET": "utf8mb4"},
            }
        case "postgresql":
            own = {
                "ENGINE": "thumbsite.db.postgresql",
                "DISABLE_SERVER_SIDE_CURSORS": True,  # A pooler would lose them.
                "OPTIONS": {"isolation_level": _READ_COMMITTED, **limits, **given},
            }
        case "sqlite3":
            own = {"TEST": {"NAME": f"{parsed['NAME']}-test"}}  # A file, which processes can share.
        case _:
            raise ImproperlyConfigured("DATABASE_URL must start with mysql:// or postgres://.")
    return {**parsed, "CONN_MAX_AGE": None, **own}
