import pytest
from playwright.sync_api import expect

from tests.browser.buttons import (
    PAST_REPEAT_MS,
    api_calls,
    assert_shows,
    hold_writes,
    like_button,
    saved,
)
from tests.likes import live_count
from tests.waiting import wait_for


@pytest.fixture
def button(page, sign_in, alice, blog):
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


def test_it_updates_at_once_and_rolls_back_on_failure(page, button):
    held = hold_writes(page)
    button.click()
    assert_shows(button, liked=True, count=1)
    next_write(page, held).abort()
    expect(page.get_by_text("That was not saved.")).to_be_visible()
    assert_shows(button, liked=False, count=0)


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
    expect(page.get_by_text("Too many clicks.")).to_be_visible()
    assert_shows(button, liked=True, count=1)
    assert live_count(blog.pk) == 1


def test_it_speaks_the_language_of_the_page(page, button):
    page.get_by_role("button", name="简体中文").click()
    expect(page.get_by_role("button", name="点赞 (0)")).to_be_visible()
