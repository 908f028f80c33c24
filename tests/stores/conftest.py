from contextlib import closing

import pytest
from django.db import connection


@pytest.fixture
def own_options(monkeypatch):
    """Let a test change how this process connects to MySQL."""
    options = {**connection.settings_dict["OPTIONS"]}
    monkeypatch.setitem(connection.settings_dict, "OPTIONS", options)
    connection.close()
    yield options
    connection.close()


@pytest.fixture
def root(database_server):
    """Run a statement on a connection of its own, and give its rows."""
    with closing(database_server.connect()) as mysql:

        def run(statement):
            cursor = mysql.cursor()
            cursor.execute(statement)
            return cursor.fetchall()

        yield run
