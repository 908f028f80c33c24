"""The service under /likes/ of another site, behind the real nginx."""

import re
import sys
from html import unescape
from urllib.parse import urljoin

import httpx
import pytest
from django.contrib.auth.hashers import make_password

from tests.deploy.files import Listener
from tests.deploy.gateway import nginx
from tests.forms import filled
from thumbsite.dev.process import free_port
from thumbsite.subpath import take_off
from users import tokens

PASSWORD = "a long pass phrase"
HOSTS_COOKIES = {"sessionid": "the-hosts", "csrftoken": "the-hosts"}


def gunicorn(folder, env):
    port = free_port()
    command = [sys.executable, "-m", "gunicorn", f"--bind=127.0.0.1:{port}", "thumbsite.wsgi"]
    return Listener("gunicorn", folder, [*command, "--no-control-socket"], port=port, env=env)


@pytest.fixture(params=["asgi, prefix kept", "wsgi, prefix taken off"])
def client(request, make_web, child_env, tmp_path):
    env = {
        "FORCE_SCRIPT_NAME": "/likes/",
        "THUMBS_NUM_PROXIES": "1",
        "THUMBS_EXTERNAL_TYPES": "page",
    }
    changes = {"location / {": "location /likes/ {"}
    if "taken off" in request.param:
        changes["http://thumbsite; #"] = "http://thumbsite/; #"
    web = make_web(**env) if "asgi" in request.param else gunicorn(tmp_path, child_env | env)
    with (
        web,
        nginx(tmp_path, web.port, changes=changes) as gateway,
        httpx.Client(base_url=gateway.url, follow_redirects=True, timeout=60) as client,
    ):
        for name, value in HOSTS_COOKIES.items():
            client.cookies.set(name, value, domain="127.0.0.1")
        yield client


def assert_links_work(client, path):
    page = client.get(path).raise_for_status()
    for link in set(re.findall(r'(?:href|src|action|data-api|data-sign-in)="([^"#]+)', page.text)):
        address = urljoin(page.url.path, unescape(link))
        assert address.startswith("/likes/"), (path, link)
        if "/static/" in address:
            client.get(address).raise_for_status()
    return page


def test_everything_keeps_the_prefix(request, client, admin_user, make_blog):
    blog, _ = make_blog(), make_blog()
    admin_user.password = make_password(PASSWORD, hasher="pbkdf2_sha256")
    admin_user.save()

    api = f"{client.base_url}/likes/api/v1"
    bearer = {"Authorization": f"Bearer {tokens.issue(admin_user)[0]}"}
    assert client.put(f"{api}/thumbs/blog/{blog.pk}", headers=bearer).json()["changed"]
    assert client.get(f"{api}/thumbs/page/a%3A%20b").json()["id"] == "a: b"
    if "kept" in request.node.name:  # To take the prefix off, nginx decodes a slash.
        assert client.get(f"{api}/thumbs/page/%2Fa%2F%2Fb").json()["id"] == "/a//b"
    following = client.get(f"{api}/blogs?limit=1").json()["next"]
    assert following.startswith(f"{api}/blogs?")
    assert client.get(following).json()["results"]
    assert "/likes/api/v1/docs" in client.get(f"{api}/nothing").json()["detail"]
    assert client.get(f"{api}/schema?format=json").json()["servers"] == [{"url": "/likes"}]
    assert "/likes/api/v1/schema" in assert_links_work(client, f"{api}/docs").text

    assert client.get("/likes/admin").url.path == "/likes/admin/login/"
    assert client.get("/likes/rankings/").url.path == "/likes/rankings"
    page = client.get("/likes/likes")
    assert (page.url.path, page.url.params["next"]) == ("/likes/sign-in", "/likes/likes")
    form = filled(page, username=admin_user.username, password=PASSWORD)
    assert client.post("/likes/sign-in", data=form).url.path == "/likes/"

    form = filled(client.get("/likes/write"), title="New", content="Text")
    saved = client.post("/likes/write", data=form, follow_redirects=False)
    assert client.post("/likes/language", data=form | {"language": "en", "next": "/likes/likes"})
    ours = [each for each in client.cookies.jar if each.name not in HOSTS_COOKIES]
    assert {each.path for each in ours} == {"/likes/"}
    assert HOSTS_COOKIES.items() <= dict(client.cookies).items()
    assert client.get(saved.headers["Location"]).status_code == 200
    assert client.get(f"{api}/thumbs/blog/{blog.pk}").json()["liked"]

    for path in ("", "likes", f"blogs/{blog.pk}", "admin/", "admin/thumbs/dashboard/"):
        assert_links_work(client, f"/likes/{path}")
    assert client.get("/likes/healthz").status_code == 200
    assert client.post("/likes/sign-out", data=form).url.path == "/likes/"


@pytest.mark.parametrize(
    ("prefix", "sent", "meant"),
    [
        ("/likes", "/likes/", "/"),
        ("/likes", "/likes", "/likes"),
        ("/likes", "/likes/likes", "/likes"),
        ("/likes", "/likes/metrics", "/likes/metrics"),
        ("/rank", "/rankings", "/rankings"),
        ("/api", "/api/api/v1/blogs", "/api/v1/blogs"),
        ("/api", "/api/v1/blogs", "/api/v1/blogs"),
        ("/blogs", "/blogs/blogs/1", "/blogs/1"),
        ("/blogs", "/blogs/1", "/blogs/1"),
    ],
)
def test_a_prefix_is_told_from_a_path_that_begins_alike(prefix, sent, meant):
    environ = {"PATH_INFO": sent}
    take_off(environ, prefix)
    take_off(environ, prefix)
    assert environ == {"SCRIPT_NAME": prefix, "PATH_INFO": meant}
