"""The button among the host's own elements and scripts."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import violations
from tests.browser.buttons import assert_shows, like_button, message, saved, token, video

CARD = "transform: scale(1); overflow: hidden; height: 44px; white-space: nowrap"
TOPMOST = """element => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(element.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
}"""


def test_a_click_does_not_follow_a_link_around_the_button(page, embed):
    embed(f'<a href="#away">{video(1, token=token())}{video(2)}{video("..")}</a>')
    liked, refused, disabled = page.get_by_role("button").all()
    saved(page, liked.click)
    refused.click()
    message(page).click()
    expect(disabled).to_be_disabled()
    disabled.click(force=True)
    assert_shows(liked, liked=True, count=1)
    assert page.evaluate("location.hash") == ""


@pytest.mark.parametrize("place", ["top: 0", "bottom: 24px"])
def test_a_message_escapes_its_card_and_spares_the_button(page, embed, place):
    embed(f'<div style="position: fixed; left: 47%; {place}; {CARD}">{video(1)}</div>')
    like_button(page).click()
    assert message(page).evaluate(TOPMOST)
    assert like_button(page).evaluate(TOPMOST)


def test_moving_buttons_keeps_their_states_and_reads_nothing(page, embed, wire):
    embed(f"<p>{video(1, count=5, liked=True)}{video(2, count=7)}</p>")
    page.locator("p").evaluate("list => list.replaceChildren(...[...list.children].reverse())")
    assert page.locator("[part=count]").all_inner_texts() == ["7", "5"]
    page.wait_for_timeout(100)  # A read would have begun.
    assert wire.calls == []


def test_it_follows_its_label_variant_and_language(page, embed):
    embed(video(1, count=5))
    for change, name in [
        ("document.documentElement.lang = 'zh-Hans'", "点赞 (5)"),
        ("element.setAttribute('variant', 'bookmark')", "收藏"),
        ("element.setAttribute('label', 'Keep')", "Keep"),
    ]:
        page.locator("thumb-button").evaluate(f"element => {{ {change} }}")
        expect(page.get_by_role("button")).to_have_accessible_name(name)


def test_a_message_stays_while_it_has_the_focus(page, embed):
    page.clock.install()
    embed(video(1), 'data-sign-in="/login"')
    like_button(page).press("Enter")
    link = message(page).get_by_role("link")
    expect(link).to_be_visible()
    page.keyboard.press("Tab")
    page.clock.run_for(20_000)
    expect(link).to_be_focused()
    page.keyboard.press("Escape")
    expect(link).to_be_hidden()
    expect(like_button(page)).to_be_focused()


@pytest.mark.accessibility
@pytest.mark.chromium_only
def test_every_state_is_accessible(page, embed):
    unknown = video(3, token=token(seconds=-60))
    embed(
        '<html lang="en"><title>Videos</title><meta name="color-scheme" content="light dark">'
        f"<main><h1>Videos</h1>{video(1)}{video(2, count=5, liked=True, token=token())}"
        f"{unknown}{video('..')}{video(4, variant='bookmark')}</main>",
        'data-sign-in="/login"',
    )
    like_button(page).click()
    message(page).get_by_role("link").focus()
    assert violations(page) == []
