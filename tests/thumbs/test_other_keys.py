"""A slug is an id only as it is spelt, whatever its column's collation, and uses its index."""

import subprocess
import sys

from tests.databases import new_database


def test_items_with_text_keys_are_liked_by_users_of_a_child_model(
    child_env, database_server, pytestconfig
):
    command = [sys.executable, "-m", "tests.thumbs.other_keys"]
    with new_database(database_server, "other_keys") as url:
        env = {**child_env, "DATABASE_URL": url}
        subprocess.run(command, env=env, cwd=pytestconfig.rootpath, check=True, timeout=120)
