"""The database that an operator brings."""

import subprocess
from contextlib import closing

from thumbsite.dev.app import MANAGE


def test_a_latin1_database_still_holds_any_text(database_server, child_env):
    with closing(database_server.connect()) as connection:
        cursor = connection.cursor()
        cursor.execute("CREATE DATABASE narrow CHARACTER SET latin1")
        env = {**child_env, "DATABASE_URL": database_server.url_of("narrow")}
        subprocess.run([*MANAGE, "migrate", "blogs"], env=env, check=True, capture_output=True)
        cursor.execute(
            "SELECT DISTINCT character_set_name FROM information_schema.columns"
            " WHERE table_schema = 'narrow' AND column_name IN ('content', 'first_name')"
        )
        assert cursor.fetchall() == (("utf8mb4",),)


def test_names_that_differ_in_a_rare_han_character_are_two_accounts(make_user):
    assert make_user("𠀀").pk != make_user("𠀁").pk
