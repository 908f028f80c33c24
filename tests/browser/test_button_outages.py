"""The button when requests and answers are lost or late."""

import pytest
from playwright.sync_api import expect

from tests.browser.buttons import (
    PAST_REPEAT_MS,
    assert_shows,
    assert_unknown,
    let_time_pass,
    like_button,
    likers,
    message,
    saved,
    token,
    video,
)
from thumbsite.dev.waiting import wait_for


@pytest.fixture
def button(page, embed):
    page.clock.install()
    embed(video(1), f'data-token="{token()}"')
    assert_shows(like_button(page), liked=False, count=0)
    return like_button(page)


def click_in_vain(page, button):
    button.click()
    expect(button).to_have_css("border-style", "dashed")
    page.clock.fast_forward(PAST_REPEAT_MS)


def test_a_like_whose_answer_is_lost_is_not_called_unsaved(page, button, wire):
    wire.fault = "answer"
    button.click()
    expect(message(page)).to_have_text("Not confirmed yet. Still trying…")
    expect(button).to_have_accessible_name("Like (1, not confirmed yet)")
    wire.fault = None
    assert_shows(button, liked=True, count=1)
    assert likers(1) == {"ann"}


def test_a_take_back_during_an_outage_is_sent_after_it(page, button, wire):
    wire.fault = "answer"
    click_in_vain(page, button)
    wire.fault = "request"
    click_in_vain(page, button)
    assert likers(1) == {"ann"}
    wire.fault = None
    let_time_pass(page, until=lambda: not likers(1))
    assert_shows(button, liked=False, count=0)


def test_a_like_that_lands_after_its_take_back_is_undone(page, button, wire):
    wire.fault = "request"
    click_in_vain(page, button)
    wire.fault = None
    button.click()
    assert_shows(button, liked=False, count=0)
    wire.deliver(wire.undelivered[0])
    let_time_pass(page, until=lambda: not likers(1))
    assert_shows(button, liked=False, count=0)


def test_a_take_back_that_waits_is_sent_as_the_page_goes(page, button, wire):
    wire.fault = "answer"
    click_in_vain(page, button)
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))
    wire.fault = "request"
    before = len(wire.undelivered)
    button.click()
    wait_for(lambda: len(wire.undelivered) > before)
    expect(button).to_have_accessible_name("Like (0, not confirmed yet)")
    wire.fault = None
    page.goto(f"{page.url}elsewhere")
    wait_for(lambda: not likers(1))


def test_buttons_that_load_in_an_outage_are_unknown_until_it_ends(page, embed, wire):
    wire.fault = "request"
    embed(video(1) + video(2, variant="bookmark"), f'data-token="{token()}"')
    for button in page.get_by_role("button").all():
        assert_unknown(button, "?")
    wire.fault = None
    assert_shows(like_button(page), liked=False, count=0)


def test_a_stale_state_in_the_page_is_read_again(page, embed):
    embed(video(1, count=5, liked=True, stale=True))
    assert_shows(like_button(page), liked=False, count=0)


@pytest.mark.chromium_only
def test_a_click_made_offline_is_sent_when_the_network_returns(page, button):
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))  # So no timer can do it.
    page.context.set_offline(True)
    click_in_vain(page, button)
    saved(page, lambda: page.context.set_offline(False))
    assert likers(1) == {"ann"}
