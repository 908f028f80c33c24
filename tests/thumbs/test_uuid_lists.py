"""Lists keep their order with UUID keys, which MariaDB sorts in a way of its own."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "column", ["native", pytest.param("char32", marks=pytest.mark.database("mysql"))]
)
def test_lists_and_the_annotation_work_with_uuid_keys(child_env, pytestconfig, column):
    command = [sys.executable, "-m", "tests.thumbs.uuid_lists", column]
    subprocess.run(command, env=child_env, cwd=pytestconfig.rootpath, check=True, timeout=120)
