"""The button with a session: in somebody else's Django project, and behind nginx over HTTPS."""

import pytest
from django.contrib.auth.hashers import make_password
from playwright.sync_api import expect

from tests.browser.buttons import assert_shows, like_button, message, saved
from tests.deploy.conftest import make_web
from tests.deploy.gateway import nginx, tls_site
from tests.host.conftest import host, ids, installed
from tests.host.conftest import site as host_site
from tests.likes import live_count

__all__ = ["host", "host_site", "ids", "installed", "make_web"]  # Fixtures.

PASSWORD = "a long walk home"
POST_FORM = """async ([path, fields]) => {
    const csrfmiddlewaretoken = document.cookie.match(/csrftoken=(\\w+)/)[1];
    const body = new URLSearchParams({ ...fields, csrfmiddlewaretoken });
    return (await fetch(path, { method: "POST", body })).ok;
}"""


def post(page, path, **fields):
    """Send a form as the page's own script would, with no reload."""
    assert page.evaluate(POST_FORM, [path, fields])


def test_in_a_host_project_each_click_acts_for_the_sessions_user(page, host, host_site, ids):
    def sign_in(name):
        username = f"{name}@shop.example"
        post(page, "/admin/login/", username=username, password=PASSWORD, next="/admin/")

    host.shell(f"""
        from django.contrib.auth.hashers import make_password
        Member.objects.update(is_staff=True, password=make_password("{PASSWORD}"))
    """)
    page.goto(f"{host_site}/recipes/{ids.pie}")
    button = like_button(page)
    button.click()
    expect(message(page).get_by_role("link")).to_have_attribute(
        "href", f"{host_site}/accounts/login/?next=%2Frecipes%2F{ids.pie}"
    )

    sign_in("ann")
    saved(page, button.click)
    assert_shows(button, liked=True, count=1)

    post(page, "/admin/logout/")
    sign_in("ben")
    page.get_by_role("heading").click()
    assert_shows(button, liked=False, count=1)
    saved(page, button.click)
    assert_shows(button, liked=True, count=2)

    post(page, "/admin/logout/")
    page.get_by_role("heading").click()
    expect(button).to_have_attribute("aria-pressed", "false")
    button.click()
    expect(message(page)).to_have_text("Sign in to do that.")


@pytest.fixture
def https_page(browser, make_web, tmp_path):
    origin, tls = tls_site(tmp_path)
    with (
        make_web(HTTPS="true") as web,
        nginx(tmp_path, web.port, site=tls),
        browser.new_context(base_url=origin, locale="en", ignore_https_errors=True) as context,
    ):
        yield context.new_page()


def test_over_https_through_nginx_a_visitor_signs_in_and_likes(https_page, alice, blog):
    page = https_page
    alice.password = make_password(PASSWORD, hasher="pbkdf2_sha256")
    alice.save()
    page.goto(blog.get_absolute_url())
    like_button(page).click()
    message(page).get_by_role("link").click()
    page.get_by_label("Username").fill("alice")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    for count in (1, 0, 1):
        saved(page, like_button(page).click)
        assert_shows(like_button(page), liked=bool(count), count=count)
        assert live_count(blog.pk) == count
    assert page.evaluate("location.protocol") == "https:"


@pytest.mark.parametrize("hiding", ["CSRF_COOKIE_HTTPONLY", "CSRF_USE_SESSIONS"])
def test_with_no_csrf_cookie_to_read_a_sign_in_needs_no_reload(page, settings, alice, blog, hiding):
    setattr(settings, hiding, True)
    alice.set_password(PASSWORD)
    alice.save()
    page.goto(blog.get_absolute_url())
    other = page.context.new_page()
    other.goto("/sign-in")
    other.get_by_label("Username").fill("alice")
    other.get_by_label("Password").fill(PASSWORD)
    other.get_by_role("button", name="Sign in").click()
    expect(other.get_by_role("button", name="Account")).to_be_visible()
    saved(page, like_button(page).click)
    assert_shows(like_button(page), liked=True, count=1)
    assert live_count(blog.pk) == 1
