"""What `dev` prints works as printed."""

import json
import re
import subprocess
import sys

import httpx
import pytest

from thumbsite.dev.app import Web
from thumbsite.dev.process import free_port

pytestmark = pytest.mark.with_redis


def test_with_no_blog_site_under_a_sub_path(child_env, tmp_path):
    settings = {"BLOG_SITE": "false", "THUMBS_EXTERNAL_TYPES": "video", "FORCE_SCRIPT_NAME": "/a"}

    def run(*command):
        return subprocess.check_output(command, env=child_env | settings, text=True)

    with Web(tmp_path, port=free_port(), workers=1, env=child_env | settings) as web:
        printed = run(sys.executable, "-m", "thumbsite.dev.welcome", tmp_path, web.url)
        pages = re.findall(r"(?:at|API|Admin) +(http\S+)", printed)
        assert [httpx.get(each, follow_redirects=True).status_code for each in pages] == [200] * 3
        curl, alias = re.findall(r"^  ((?:curl|alias) .+)", printed, re.MULTILINE)
        assert json.loads(run("sh", "-c", curl))["changed"]
        assert run("sh", "-c", f"{alias}\nthumbsite create_service_key shop").startswith("tsk_")
