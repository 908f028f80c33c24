"""The button in a page of another origin, with the JWTs of that page's users."""

import pytest
from playwright.sync_api import expect

from tests.browser.buttons import (
    api_calls,
    assert_shows,
    like_button,
    message,
    requests_to,
    saved,
    token,
    video,
    warnings,
)
from tests.likes import live_count
from thumbs import services
from thumbsite.dev.waiting import wait_for
from users.models import User


def test_a_jwt_likes_an_external_item_and_twin_buttons_agree(page, embed):
    embed('<thumb-button type="video" item="aB-7"></thumb-button>' * 2, f'data-token="{token()}"')
    saved(page, like_button(page).click)
    assert_shows(page.get_by_role("button").last, liked=True, count=1)
    page.reload()
    assert_shows(like_button(page), liked=True, count=1)
    assert live_count("aB-7", "video") == 1


@pytest.mark.chromium_only  # A new Firefox repeats the preflights of its first few calls.
def test_likes_of_one_type_share_one_preflight(page, embed, wire):
    embed(video(1, count=0) + video(2, count=0), f'data-token="{token()}"')
    first, second = page.get_by_role("button").all()
    for button in (first, second, first):
        saved(page, button.click)
    assert wire.calls == ["OPTIONS video", *["PUT video"] * 3]
    assert (live_count("1", "video"), live_count("2", "video")) == (0, 1)


def test_buttons_load_in_one_request_for_each_type_and_hundred(page, embed, alice, make_blog):
    services.like(alice, "blog", make_blog(pk=7).pk)
    items = [("video", n) for n in range(150)] + [("blog", n) for n in ("007", 8)]
    calls = api_calls(page)
    embed("".join(f'<thumb-button type="{t}" item="{n}"></thumb-button>' for t, n in items))
    buttons = page.get_by_role("button")
    expect(buttons).to_have_text(["0"] * 150 + ["1", ""])
    expect(page.get_by_role("button", disabled=True)).to_have_count(1)
    assert calls == ["GET"] * 3


def test_a_button_follows_its_item_attribute(page, embed, alice, make_blog):
    services.like(alice, "blog", make_blog(pk=2).pk)
    embed('<thumb-button type="blog" item="1" count="41" liked></thumb-button>')
    assert_shows(like_button(page), liked=True, count=41)
    page.locator("thumb-button").evaluate("element => element.setAttribute('item', '2')")
    assert_shows(like_button(page), liked=False, count=1)


def test_a_bad_id_affects_only_its_button_and_is_logged(page, embed, blog):
    logged = warnings(page)
    blogs = "".join(f'<thumb-button type="blog" item="{n}"></thumb-button>' for n in ("x", blog.pk))
    embed(video(1) + video("..") + video(2) + video("spaced ") + blogs)
    expect(page.get_by_role("button")).to_have_text(["0", "", "0", "", "", "0"])
    expect(page.get_by_role("button", name="not set up", disabled=True)).to_have_count(3)
    for item in ("..", "spaced ", "x"):
        assert sum(f'item="{item}"' in line for line in logged) == 1


@pytest.mark.parametrize("attributes", ['type="vidoe"', 'type="video" api="{site}/api/v1/v2"'])
def test_a_mistyped_type_or_api_is_not_called_gone(page, embed, site, attributes):
    button = f'<thumb-button {attributes.format(site=site)} item="1" count="0"></thumb-button>'
    embed(button, f'data-token="{token()}"')
    like_button(page).click()
    expect(message(page)).to_have_text("This button is not set up correctly.")


def test_a_deactivated_user_is_told_so(page, embed):
    User.objects.create(username="gone", external_id="ann", is_active=False)
    embed(video(1), f'data-token="{token("ann")}"')
    expect(like_button(page)).to_have_text("0")
    like_button(page).click()
    expect(message(page)).to_have_text("Your account is deactivated.")
    expect(like_button(page)).to_have_text("0")


def test_a_closed_item_and_ones_own_are_said_to_be_so(page, embed):
    embed(video(1) + video(2), f'data-token="{token("ann")}"', self_likes=False)
    closed, own = page.get_by_role("button").all()
    saved(page, closed.click)
    services.set_item("video", 1, open=False)
    services.set_item("video", 2, owner="ann")
    saved(page, closed.click)  # A like can still be taken back.
    for button, text in [(closed, "closed to new likes"), (own, "your own")]:
        button.click()
        expect(message(page)).to_contain_text(text)
        assert_shows(button, liked=False, count=0)


def test_events_tell_of_a_change_and_of_a_refusal(page, embed):
    embed(
        video(1, token=token())
        + video(2)
        + """<script>
            var events = [];
            for (const name of ["thumb-change", "thumb-error"])
              addEventListener(name, (event) => events.push([name, event.detail]));
        </script>"""
    )
    saved(page, like_button(page).click)
    page.get_by_role("button").last.click()
    expect(message(page)).to_be_visible()
    state = {"type": "video", "id": "1", "liked": True, "count": 1, "live": True, "changed": True}
    refusal = {"status": 401, "code": "not_authenticated"}
    assert page.evaluate("events") == [["thumb-change", state], ["thumb-error", refusal]]


def test_each_id_is_its_own_item_and_no_url_grows_too_long(page, embed, alice):
    odd = ["post:42", "/posts/hello/", "gid://shop/Product/1", "aGk=", "绿茶", "a,b", "a+b c&d#%2F"]
    ids = [*odd, "7", "007", *(f"{n}{'茶' * 199}" for n in range(5))]
    services.like(alice, "video", "7")
    urls = requests_to(page, "/api/")
    embed("".join(map(video, ids)), f'data-token="{token()}"')
    buttons = page.get_by_role("button")
    expect(buttons).to_have_text(["1" if each == "7" else "0" for each in ids])
    for button in buttons.all()[: len(odd)]:
        button.click()
    wait_for(lambda: all(live_count(each, "video") for each in odd))
    assert max(map(len, urls)) < 4000


def test_the_button_finds_the_api_under_its_scripts_sub_path(page, serve, wire, blog):
    def proxy(environ, start_response):
        if environ["PATH_INFO"].startswith("/likes/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix("/likes")
            return wire(environ, start_response)
        start_response("200 OK", [("Content-Type", "text/html")])
        script = '<script src="/likes/static/thumbs/thumb-button.js"></script>'
        return [f'{script}<thumb-button type="blog" item="{blog.pk}"></thumb-button>'.encode()]

    with page.expect_response("**/api/v1/thumbs/blog?*") as read:
        page.goto(serve(proxy))
    assert "/likes/api/v1/" in read.value.url
    assert read.value.json()["results"][0]["count"] == 0
