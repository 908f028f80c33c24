"""The button when the host's user changes without a reload, or its token function fails."""

import pytest
from playwright.sync_api import expect

from tests.browser.buttons import (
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


@pytest.fixture
def host(page, embed):
    """Open a page whose token function gives `current`, and give its first button."""

    def open_with(current, body=None):
        page.clock.install()
        embed(
            f'<script>var current = "{current}", likeToken = async () => current</script>'
            f"{body or video(1) + video(2)}<p>Switch</p>",
            'data-token-provider="likeToken"',
        )
        return like_button(page)

    return open_with


def switch(page, user):
    page.evaluate("token => current = token", user and token(user))


def test_each_click_acts_for_who_is_signed_in_now(page, host):
    first, second = host(token("ann")), page.get_by_role("button").last
    saved(page, first.click)
    switch(page, "ben")
    saved(page, second.click)
    assert (likers(1), likers(2)) == ({"ann"}, {"ben"})
    assert_shows(first, liked=False, count=1)

    switch(page, None)
    first.click()
    expect(message(page)).to_have_text("Sign in to do that.")
    assert_shows(second, liked=False, count=1)
    assert likers(1) == {"ann"}


@pytest.mark.parametrize(
    "notice", ["document.body.click()", "customElements.get('thumb-button').refresh()"]
)
def test_states_follow_a_sign_out_and_a_sign_in(page, host, notice):
    button = host(token("ann"))
    saved(page, button.click)
    for user in (None, "ann"):
        switch(page, user)
        page.evaluate(notice)
        assert_shows(button, liked=bool(user), count=1)


@pytest.mark.parametrize(("element", "name"), [("script", "data-token"), ("thumb-button", "token")])
def test_states_and_clicks_follow_a_new_token(page, embed, element, name):
    embed(video(1), f'data-token="{token("ann")}"')
    button = like_button(page)
    saved(page, button.click)
    page.evaluate(f'document.querySelector("{element}").setAttribute("{name}", "{token("ben")}")')
    assert_shows(button, liked=False, count=1)
    saved(page, button.click)
    assert likers(1) == {"ann", "ben"}


def test_a_click_that_waits_is_never_stored_as_the_next_user(page, host, wire):
    button = host(token("ann"))
    wire.fault = "request"
    button.click()
    expect(message(page)).to_be_visible()
    switch(page, "ben")
    page.get_by_text("Switch").click()
    wire.fault = None
    let_time_pass(page, until=lambda: likers(1))
    assert likers(1) == {"ann"}
    assert_shows(button, liked=False, count=1)


def test_an_expired_token_shows_counts_and_is_asked_for_again(page, host):
    button = host(token("ann", seconds=-60))
    assert_unknown(button, "0")
    button.click()
    expect(message(page)).to_have_text("Your sign-in is no longer valid. Sign in again.")
    switch(page, "ann")
    let_time_pass(page, until=lambda: button.get_attribute("aria-pressed"))
    assert_shows(button, liked=False, count=0)


def test_a_click_outlives_its_token(page, host):
    button = host("", video(1, count=0))
    tokens = [token("ann", seconds=-60), token("ann")]
    page.evaluate(
        "([old, fresh]) => { current = old; likeToken = () => [current, current = fresh][0] }",
        tokens,
    )
    saved(page, button.click)
    assert likers(1) == {"ann"}


@pytest.mark.parametrize(
    "fault",
    [
        "() => new Promise(() => {})",
        "() => { throw new Error('Down') }",
        "async () => '<!doctype html><title>Sign in</title>'",
        "async () => ({ token: current })",
        "undefined",
    ],
)
def test_a_failing_token_function_rolls_the_click_back(page, host, fault):
    button = host(token("ann"))
    assert_shows(button, liked=False, count=0)
    page.evaluate(f"() => {{ likeToken = {fault} }}")
    button.click()
    if "new Promise" in fault:
        page.clock.fast_forward(10_000)
    expect(message(page)).to_have_text("Your sign-in could not be checked, so that was not saved.")
    expect(button).to_have_attribute("aria-pressed", "false")
    expect(button).to_have_text("0")
