import json
import re
from html import unescape
from pathlib import Path

import pytest
from django.core.management import call_command
from django.template import Context, RequestContext, Template
from django.urls import include, path
from pytest_django.asserts import assertHTMLEqual

import thumbs
from thumbs.values.states import State

urlpatterns = [path("shop/likes/", include(("thumbs.api.urls", "shop")))]


def render(source, context):
    return Template("{% load thumbs %}" + source).render(context)


def test_a_button_for_an_instance_with_its_state(blog):
    context = Context({"blog": blog, "state": State("blog", str(blog.pk), True, 1200, True)})
    assertHTMLEqual(
        render("{% thumb_button blog state=state %}", context),
        f'<thumb-button type="blog" item="{blog.pk}" count="1200" liked></thumb-button>',
    )


def test_a_state_without_the_latest_changes_is_marked_stale(blog):
    context = Context({"blog": blog, "state": State("blog", str(blog.pk), False, 3, False)})
    assert " stale" in render("{% thumb_button blog state=state %}", context)


@pytest.mark.parametrize("hiding", [None, "CSRF_COOKIE_HTTPONLY", "CSRF_USE_SESSIONS"])
def test_the_script_names_the_csrf_cookie_if_it_can_be_read(rf, settings, hiding):
    settings.CSRF_COOKIE_NAME = "xsrf"
    if hiding:
        setattr(settings, hiding, True)
    html = render("{% thumb_script %}", RequestContext(rf.get("/")))
    assert ('data-csrf-cookie="xsrf"' in html) == (not hiding)
    assert ("data-ask-session" in html) == bool(hiding)


def test_a_button_for_an_id_escapes_its_attributes():
    html = render('{% thumb_button 7 type="bookmark" sign_in=url %}', Context({"url": '"><b>'}))
    expected = '<thumb-button item="7" sign-in="&quot;&gt;&lt;b&gt;" type="bookmark">'
    assert html.startswith(expected)


def test_a_mistyped_variable_is_an_error():
    with pytest.raises(ValueError, match="needs a model instance"):
        render("{% thumb_button nothing %}", Context())


def test_the_script_follows_the_host_projects_settings(rf, settings):
    settings.ROOT_URLCONF = __name__
    settings.LOGIN_URL = "no-such-route"
    settings.CSRF_HEADER_NAME = "HTTP_X_XSRF_TOKEN"
    request = rf.get("/")
    html = render('{% thumb_script namespace="shop" %}', RequestContext(request))
    assert 'data-api="/shop/likes"' in html
    assert 'data-csrf-header="X-XSRF-TOKEN"' in html
    assert "data-sign-in" not in html
    assert request.META["CSRF_COOKIE_NEEDS_UPDATE"]


def test_the_script_gives_the_stored_names_of_its_addons(rf, settings, tmp_path):
    manifest = {"BACKEND": "django.contrib.staticfiles.storage.ManifestStaticFilesStorage"}
    settings.STATIC_ROOT, settings.STATICFILES_DIRS = tmp_path, [Path(thumbs.__path__[0], "static")]
    settings.STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder"]
    settings.STORAGES = {**settings.STORAGES, "staticfiles": manifest}
    call_command("collectstatic", interactive=False, verbosity=0)
    html = render("{% thumb_script %}", RequestContext(rf.get("/")))
    addons = json.loads(unescape(re.search('data-addons="(.*?)"', html)[1]))
    sources = Path(thumbs.__path__[0], "static/thumbs/thumb-button").iterdir()
    assert set(addons) == {source.stem for source in sources}
    for name, url in addons.items():
        assert re.fullmatch(rf"/static/thumbs/thumb-button/{name}\.\w{{12}}\.js", url)


def test_the_session_tells_users_apart_and_answers_no_other_origin(client, alice, bob):
    def ask(**headers):
        return client.get("/api/v1/thumbs-session", headers=headers)

    users = [ask().json()["user"]]
    for user in (alice, bob, alice):
        client.force_login(user)
        users.append(ask().json()["user"])
    assert "" == users[0] != users[1] == users[3] != users[2]
    assert ask(Origin="https://elsewhere.example").status_code == 403


@pytest.mark.parametrize("in_sessions", [False, True])
@pytest.mark.parametrize("path", ["thumbs-session", "thumbs/blog?id=1", "streams?item=blog:1"])
def test_a_call_that_a_sign_in_overtook_leaves_the_new_cookie(client, settings, in_sessions, path):
    settings.CSRF_USE_SESSIONS = in_sessions
    client.cookies[settings.SESSION_COOKIE_NAME] = "a" * 32
    answer = client.get(f"/api/v1/{path}")
    assert answer.status_code == 200
    assert settings.SESSION_COOKIE_NAME not in answer.cookies
