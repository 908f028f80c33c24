"""A slow query fails its own request, and nothing else."""

import subprocess
import sys

import pytest
from django.db import OperationalError, connection

from thumbs.db.outages import describe
from thumbsite.db import timeouts
from thumbsite.dev.home import IMPORT_ROOT

pytestmark = pytest.mark.database("mysql", "postgres")

ENDLESS = "SELECT COUNT(*) AS endless FROM " + ", ".join(f"auth_permission p{n}" for n in range(6))
ENDLESS += " WHERE " + " + ".join(f"p{n}.id" for n in range(6)) + " > 0"


def query(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return list(cursor.fetchall())


def test_a_query_that_times_out_opens_no_breaker(own_options):
    own_options["read_timeout"] = 1
    with pytest.raises(OperationalError):
        query(f"SELECT {'SLEEP' if connection.vendor == 'mysql' else 'pg_sleep'}(5)")
    assert query("SELECT 1") == [(1,)]


def test_the_server_itself_ends_a_web_query(own_options, settings, root):
    settings.DATABASE_TIMEOUT = 1
    timeouts.for_web()
    with pytest.raises(OperationalError) as raised:
        query(ENDLESS)
    assert "took too long" in describe(raised.value)
    running = {
        "mysql": "SHOW PROCESSLIST",
        "postgresql": "SELECT query FROM pg_stat_activity WHERE state = 'active'",
    }[connection.vendor]
    assert not [row for row in root(running) if "endless" in str(row)]


def test_the_web_timeout_holds_when_django_was_set_up_first(child_env):
    code = (
        "import django; django.setup(); from django.db import connection; connection.connect();"
        "import thumbsite.wsgi; connection.cursor();"
        "print(connection.get_connection_params()['read_timeout'])"
    )
    env = {**child_env, "DJANGO_SETTINGS_MODULE": "thumbsite.settings"}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, cwd=IMPORT_ROOT) == b"3\n"
