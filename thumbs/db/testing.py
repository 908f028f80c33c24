"""Telling a project's tests, which expect all that they did to be rolled back, from its life."""

from django.core import mail
from django.db import connection

from thumbs.conf import conf


def in_isolated_tests() -> bool:
    """Test runners give `mail` an outbox and use a test database. Either alone is no proof."""
    if conf().live_tests or not hasattr(mail, "outbox"):
        return False
    name = str(connection.settings_dict["NAME"])
    named = name == str(connection.settings_dict["TEST"]["NAME"])
    return named or name.startswith(("test_", "file:memorydb_", ":memory:"))
