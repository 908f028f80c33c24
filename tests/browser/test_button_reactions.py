"""The reaction picker and the up/down form."""

import json
import re
from wsgiref.util import shift_path_info

import pytest
from playwright.sync_api import expect

from tests.browser.axe import violations
from tests.browser.buttons import (
    assert_shows,
    like_button,
    message,
    reactions_to,
    requests_to,
    saved,
    token,
    video,
)
from thumbs import registry, services

NAMES = ["like", "love", "laugh", "well_said"]
VOTES = {"up": 1, "down": -1}


def chips(page):
    return page.locator("[part~=reaction]:visible")


def option(page, name):
    return page.locator("[part=menu]").get_by_role("button", name=name)


def open_menu(page):
    page.get_by_role("button", name="Choose a reaction").first.click()


def test_a_pick_replaces_the_last_and_the_plain_button_agrees(page, embed):
    embed(video(1, variant="reactions") + video(1), f'data-token="{token()}"', reactions=NAMES)
    plain = page.get_by_role("button").last
    expect(chips(page)).to_have_text(["👍0"])
    saved(page, plain.click)
    assert_shows(chips(page).first, liked=True, count="👍1")

    open_menu(page)
    saved(page, option(page, "well said").click)
    expect(chips(page)).to_have_text(["👍0", "well said1"])
    assert_shows(plain, liked=True, count=1)
    assert reactions_to(1) == {"ann": "well_said"}

    saved(page, chips(page).last.click)
    assert_shows(plain, liked=False, count=0)
    assert reactions_to(1) == {}


def test_the_picker_works_by_keyboard_and_in_the_hosts_words(page, embed):
    words = {"emoji": json.dumps({"laugh": "🤣"}), "labels": json.dumps({"laugh": "<i>Ha</i>"})}
    picker = video(1, variant="reactions", **words)
    embed(f'<a href="#away">{picker}</a>', f'data-token="{token()}"', reactions=NAMES)
    more = page.get_by_role("button", name="Choose a reaction")
    more.press("Enter")
    expect(more).to_have_attribute("aria-expanded", "true")
    expect(option(page, "Like")).to_be_focused()
    page.keyboard.press("Escape")
    expect(more).to_have_attribute("aria-expanded", "false")
    expect(more).to_be_focused()

    for key in ("Space", "End", "ArrowLeft"):
        page.keyboard.press(key)
    saved(page, lambda: page.keyboard.press("Enter"))
    expect(chips(page).last).to_be_focused()
    expect(chips(page).last).to_have_accessible_name("<i>Ha</i> (1)")
    expect(chips(page).last).to_have_text("🤣1")
    assert (reactions_to(1), page.evaluate("location.hash")) == ({"ann": "laugh"}, "")

    page.evaluate("document.documentElement.lang = 'zh'")
    expect(page.get_by_role("group", name="回应", exact=True)).to_be_visible()
    expect(chips(page).first).to_have_accessible_name("点赞 (0)")


def test_the_score_follows_each_vote_before_the_server_answers(page, embed, wire):
    embed(video(1, variant="vote"), f'data-token="{token()}"', reactions=VOTES)
    score = page.locator("[part=score]")
    expect(score).to_have_text("Score 0")
    wire.fault = "request"
    for name, shown in [("up", 1), ("down", -1), ("up", 1), ("down", -1)]:
        page.get_by_role("button", name=f"Vote {name}").click()
        expect(score).to_have_text(f"Score {shown}")
    wire.fault = None
    page.evaluate("customElements.get('thumb-button').refresh()")
    assert_shows(page.get_by_role("button", name="Vote down"), liked=True, count="")
    expect(score).to_have_text("Score -1")
    assert reactions_to(1) == {"ann": "down"}


def test_a_removed_reaction_can_be_taken_back_but_not_chosen(page, embed, alice):
    embed(video(1, variant="reactions"), f'data-token="{token()}"', reactions=NAMES)
    services.like(alice, "video", "1", reaction="love")
    open_menu(page)
    saved(page, option(page, "Love").click)
    registry.unregister("video")
    registry.register_external("video", reactions=["like"])
    love = chips(page).last
    saved(page, love.click)
    assert_shows(love, liked=False, count="❤️1")
    love.click()
    expect(message(page)).to_have_text("That reaction is no longer offered.")
    expect(love).to_be_disabled()
    expect(like_button(page)).to_be_enabled()


def test_a_plain_button_stands_in_until_the_picker_loads(page, embed):
    page.route("**/reactions.js", lambda route, _request: route.abort())
    scripts = requests_to(page, ".js")
    embed(video(1, variant="reactions"), f'data-token="{token()}"', reactions=NAMES)
    saved(page, like_button(page).click)
    page.unroute("**/reactions.js")
    expect(chips(page)).to_have_text(["👍1"])
    assert {re.sub(".*/", "", url) for url in scripts} == {"thumb-button.js", "reactions.js"}


def test_under_a_sub_path_the_picker_and_the_api_are_found(page, embed, serve, wire):
    def under_likes(environ, start_response):
        assert shift_path_info(environ) == "likes"
        return wire({**environ, "SCRIPT_NAME": ""}, start_response)

    picker = video(1, variant="reactions")
    embed(picker, root=f"{serve(under_likes)}/likes", reactions=NAMES)
    expect(chips(page)).to_have_text(["👍0"])


def test_sixteen_reactions_fit_a_phone(page, embed):
    page.set_viewport_size({"width": 320, "height": 480})
    names = [f"choice_{n}" for n in range(16)]
    embed(f'<p align="right">{video(1, variant="reactions")}</p>', reactions=names)
    open_menu(page)
    for each in page.locator("[part=option]").all():
        box = each.bounding_box()
        assert min(box["width"], box["height"]) >= 44
        assert 0 <= box["x"] <= 320 - box["width"]
        assert 0 <= box["y"] <= 480 - box["height"]


@pytest.mark.accessibility
@pytest.mark.chromium_only
@pytest.mark.parametrize("language", ["en", "zh"])
def test_both_forms_are_accessible(page, embed, language):
    embed(
        f'<html lang="{language}"><title>Videos</title>'
        '<meta name="color-scheme" content="light dark"><main><h1>Videos</h1>'
        f"<p>{video(1, variant='vote')}<p>{video(1, variant='reactions')}</main>",
        f'data-token="{token()}"',
        reactions={**VOTES, "well_said": 1},
    )
    saved(page, page.locator("[part~=down]").click)
    assert violations(page) == []
    page.locator("[part~=more]").click()
    assert violations(page) == []
