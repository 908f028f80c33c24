"""What a test must say differently to each database."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from django.db import connection

from thumbs.db.dialect import sql
from thumbsite.dev.waiting import wait_for


def run(**statements):
    """Run the statement that is given for this database, or each of a list of them."""
    own = statements[connection.vendor]
    for statement in [own] if isinstance(own, str) else own:
        sql.select(statement)


def configure(server, name, value):
    """Change a setting of a running server."""
    if server.title == "MySQL":
        server.query(f"SET GLOBAL {name} = {value}")
    else:
        server.query(f"ALTER SYSTEM SET {name} = {value}")
        server.query("SELECT pg_reload_conf()")
        wait_for(lambda: server.query(f"SHOW {name}") == [(value,)])


def set_read_only(server, on):
    name = "read_only" if server.title == "MySQL" else "default_transaction_read_only"
    configure(server, name, "on" if on else "off")


@contextmanager
def new_database(server, name, *, copy=False):
    """Give the URL of another database: an empty one, or a copy of the test's."""
    own = connection.settings_dict["NAME"]
    if server.title == "SQLite":
        if copy:
            sql.select("VACUUM INTO %s", str(server.folder / name))
        yield server.url_of(name)
        (server.folder / name).unlink()
        return
    server.query(f"CREATE DATABASE {name}{_template(server, own) if copy else ''}")
    if copy and server.title == "MySQL":
        for table in connection.introspection.table_names():
            server.query(f"CREATE TABLE {name}.{table} LIKE {own}.{table}")
            server.query(f"INSERT INTO {name}.{table} SELECT * FROM {own}.{table}")
    yield server.url_of(name)
    server.query(f"DROP DATABASE {name}{'' if server.title == 'MySQL' else ' (FORCE)'}")


@contextmanager
def rows_read(*, analyzed=False):
    """Count the rows that the database steps through.

    PostgreSQL is kept from scanning a whole table, as it would any that is as small as a test's.
    With `analyzed` it gets statistics first, as it does by itself within a minute.
    """
    if connection.vendor == "sqlite":
        pytest.skip("SQLite does not count the rows that it reads")
    if connection.vendor == "postgresql" and connection.pg_version < 15_0000:
        pytest.skip("before version 15, PostgreSQL reports the rows that it read only later")

    def so_far():
        if connection.vendor == "postgresql":
            sql.select("SELECT pg_stat_force_next_flush()")
            return sql.select(
                "SELECT (SELECT SUM(seq_tup_read) FROM pg_stat_user_tables)"
                " + (SELECT SUM(idx_tup_read) FROM pg_stat_user_indexes)"
            )[0][0]
        counters = dict(sql.select("SHOW SESSION STATUS LIKE 'Handler_read%%'"))
        return sum(int(counters[f"Handler_read_{kind}"]) for kind in ("key", "next", "prev"))

    if connection.vendor == "postgresql":
        sql.select(f"SET enable_seqscan = off; {'ANALYZE' if analyzed else ''}")
    read, before = SimpleNamespace(), so_far()
    yield read
    read.count = so_far() - before
    if connection.vendor == "postgresql":
        sql.select("RESET enable_seqscan")


def _template(server, name):
    if server.title == "MySQL":
        return ""
    connection.close()
    server.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", name)
    return f" TEMPLATE {name}"
