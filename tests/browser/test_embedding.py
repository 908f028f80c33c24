"""The button in a page of another origin, with the JWTs of that page's users."""

from time import time

import jwt
import pytest
from playwright.sync_api import expect

from tests.browser.buttons import api_calls, assert_shows, like_button, saved
from tests.likes import live_count
from thumbs import registry, services

SECRET = "a secret that the host and the service share"


def token(*, seconds=600):
    return jwt.encode({"sub": "u-1", "aud": "thumbsite", "exp": time() + seconds}, SECRET)


@pytest.fixture
def embed(page, serve, site, settings):
    def open_host_page(body, script_attributes=""):
        source = f"{site}/static/thumbs/thumb-button.js"
        html = f'<!doctype html><script src="{source}" {script_attributes}></script>{body}'

        def host(environ, start_response):
            start_response("200 OK", [("Content-Type", "text/html")])
            return [html.encode()]

        origin = serve(host)
        settings.CORS_ALLOWED_ORIGINS, settings.JWT_SECRET = [origin], SECRET
        page.goto(origin)

    registry.register_external("video")
    yield open_host_page
    registry.unregister("video")


def test_a_jwt_likes_an_external_item_and_twin_buttons_agree(page, embed):
    embed('<thumb-button type="video" item="aB-7"></thumb-button>' * 2, f'data-token="{token()}"')
    saved(page, like_button(page).click)
    assert_shows(page.get_by_role("button").last, liked=True, count=1)
    page.reload()
    assert_shows(like_button(page), liked=True, count=1)
    assert live_count("aB-7", "video") == 1


def test_an_expired_jwt_is_replaced_by_the_provider(page, embed):
    tokens = [token(), token(seconds=-60)]
    embed(
        f"<script>const tokens = {tokens}; var fresh = async () => tokens.pop()</script>"
        '<thumb-button type="video" item="1" token-provider="fresh"></thumb-button>'
    )
    assert_shows(like_button(page), liked=False, count=0)
    saved(page, like_button(page).click)
    assert live_count("1", "video") == 1


def test_buttons_load_in_one_request_for_each_type_and_hundred(page, embed, alice, make_blog):
    services.like(alice, "blog", make_blog(pk=7).pk)
    items = [("video", n) for n in range(150)] + [("blog", n) for n in ("007", 8, "a,b")]
    calls = api_calls(page)
    embed("".join(f'<thumb-button type="{t}" item="{n}"></thumb-button>' for t, n in items))
    buttons = page.get_by_role("button")
    expect(buttons).to_have_text(["0"] * 150 + ["1", "", ""])
    expect(page.get_by_role("button", disabled=True)).to_have_count(2)
    assert calls == ["GET"] * 3


def test_a_button_follows_its_item_attribute(page, embed, alice, make_blog):
    services.like(alice, "blog", make_blog(pk=2).pk)
    embed('<thumb-button type="blog" item="1" count="41" liked></thumb-button>')
    assert_shows(like_button(page), liked=True, count=41)
    page.locator("thumb-button").evaluate("element => element.setAttribute('item', '2')")
    assert_shows(like_button(page), liked=False, count=1)
