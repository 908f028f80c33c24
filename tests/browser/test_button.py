import re

import pytest
from playwright.sync_api import expect

from tests.browser.buttons import (
    PAST_REPEAT_MS,
    api_calls,
    assert_shows,
    hold_writes,
    like_button,
    message,
    saved,
)
from tests.likes import live_count
from thumbsite.dev.waiting import wait_for


@pytest.fixture
def button(page, sign_in, alice, blog):
    page.route("**/streams?*", lambda route, _request: route.abort())  # Or it might cause reads.
    sign_in(alice)
    page.goto(blog.get_absolute_url())
    return like_button(page)


def next_write(page, held):
    wait_for(lambda: page.evaluate("true") and held)  # Playwright delivers routes during a call.
    return held.pop()


def test_a_double_click_likes_once(page, button, blog):
    calls = api_calls(page)
    saved(page, button.dblclick)
    assert_shows(button, liked=True, count=1)
    assert (calls, live_count(blog.pk)) == (["PUT"], 1)


def test_enter_likes_and_space_unlikes(page, button, blog):
    button.focus()
    for key, count in [("Enter", 1), ("Space", 0)]:
        saved(page, lambda key=key: page.keyboard.press(key))
        assert_shows(button, liked=bool(count), count=count)
        assert live_count(blog.pk) == count


def test_it_updates_at_once_and_sends_a_lost_click_again(page, button, blog):
    held = hold_writes(page)
    button.click()
    assert_shows(button, liked=True, count=1)
    next_write(page, held).abort()
    expect(button).to_have_accessible_name("Like (1, not confirmed yet)")
    next_write(page, held).continue_()
    assert_shows(button, liked=True, count=1)
    expect(message(page)).to_be_hidden()
    assert live_count(blog.pk) == 1


def test_the_same_origin_uses_the_items_own_url(page, button, blog, wire):
    saved(page, button.click)
    saved(page, button.click)
    assert wire.calls == [f"PUT blog/{blog.pk}", f"DELETE blog/{blog.pk}"]


@pytest.mark.parametrize("suffix", ["?v=1", "#billing", "/", "/../{pk}"])
def test_an_id_is_never_cut_short(page, button, blog, suffix):
    html = f'<thumb-button type="blog" item="{blog.pk}{suffix}" count="0"></thumb-button>'
    page.evaluate("html => document.body.innerHTML = html", html.format(pk=blog.pk))
    button.click()
    expect(message(page)).to_have_text("This button is not set up correctly.")
    assert live_count(blog.pk) == 0


def test_a_deleted_item_is_said_to_be_gone(page, button, blog):
    blog.delete()
    button.click()
    expect(message(page)).to_have_text("This is no longer here.")
    expect(button).to_be_disabled()


def test_a_like_made_in_another_tab_shows_on_return(page, button, blog):
    other = page.context.new_page()
    other.goto(page.url)
    saved(other, like_button(other).click)
    page.bring_to_front()
    # To a driven browser every tab is always visible.
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    assert_shows(button, liked=True, count=1)


def test_clicks_during_a_slow_request_send_only_the_last_intent(page, button, blog):
    calls, held = api_calls(page), hold_writes(page)
    for _ in range(4):
        button.click()
        page.wait_for_timeout(PAST_REPEAT_MS)
    assert_shows(button, liked=False, count=0)
    next_write(page, held).continue_()
    unlike = next_write(page, held)
    assert live_count(blog.pk) == 1
    saved(page, unlike.continue_)
    assert_shows(button, liked=False, count=0)
    assert (calls, live_count(blog.pk)) == (["PUT", "DELETE"], 0)


def test_a_429_rolls_back_and_says_why(page, button, blog, settings):
    settings.THUMBS_USER_RATE = "1/hour"
    saved(page, button.click)
    button.click()
    expect(message(page)).to_have_text(re.compile(r"Too many clicks. Try again in \d+ minutes."))
    assert_shows(button, liked=True, count=1)
    assert live_count(blog.pk) == 1


def test_it_speaks_the_language_of_the_page(page, button):
    page.get_by_role("button", name="简体中文").click()
    expect(page.get_by_role("button", name="点赞 (0)")).to_be_visible()
