from contextlib import closing

import pytest
from django.db import connection


@pytest.fixture
def own_options(monkeypatch):
    """Let a test change how this process connects to the database."""
    options = {**connection.settings_dict["OPTIONS"]}
    monkeypatch.setitem(connection.settings_dict, "OPTIONS", options)
    connection.close()
    yield options
    connection.close()


@pytest.fixture
def root(database_server):
    """Run a statement on a connection of its own, and give its rows."""
    with closing(database_server.connect(connection.settings_dict["NAME"])) as other:

        def run(statement):
            cursor = other.cursor()
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else []

        yield run
