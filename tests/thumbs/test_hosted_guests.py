import subprocess
import sys


def test_guests_like_and_merge_in_a_project_with_its_own_users(child_env, pytestconfig):
    command = [sys.executable, "-m", "tests.thumbs.hosted_guests"]
    subprocess.run(command, env=child_env, cwd=pytestconfig.rootpath, check=True, timeout=120)
