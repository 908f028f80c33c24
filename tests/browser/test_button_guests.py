"""The button for a visitor with no account, on a page that has only the script and buttons."""

from playwright.sync_api import expect

from tests.browser.buttons import (
    assert_shows,
    like_button,
    likers,
    message,
    requests_to,
    saved,
    token,
    video,
)
from tests.likes import live_count
from thumbs import selectors
from thumbs.models import Guest
from thumbsite.dev.waiting import wait_for

CLICK_ALL = """document.querySelectorAll("thumb-button")
    .forEach((element) => element.shadowRoot.querySelector("button").click())"""
BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("Blocked", "SecurityError") } })"""


def test_the_first_click_makes_one_guest_for_every_button_and_tab(page, embed, blog):
    embed(f'{video(1)}{video(2)}<thumb-button type="blog" item="{blog.pk}">', guests=True)
    other = page.context.new_page()
    other.goto(page.url)
    assert_shows(like_button(other), liked=False, count=0)
    assert (Guest.objects.count(), page.evaluate("localStorage.length")) == (0, 0)

    for tab in (page, other):
        tab.evaluate(CLICK_ALL.replace('"thumb-button"', '"[type=video]"'))
    wait_for(lambda: live_count("1", "video") and live_count("2", "video"))
    page.reload()
    assert_shows(like_button(page), liked=True, count=1)
    assert Guest.objects.count() == 1

    page.get_by_role("button").last.click()
    expect(message(page)).to_have_text("Sign in to do that.")


def test_with_storage_blocked_the_guest_lasts_as_long_as_the_page(page, embed):
    page.add_init_script(BLOCK_STORAGE)
    embed(video(1), guests=True)
    for count in (1, 0):
        saved(page, like_button(page).click)
        assert live_count("1", "video") == count
    assert Guest.objects.count() == 1


def test_a_dead_token_is_replaced_at_the_next_click_and_not_before(page, embed, site):
    kill = f"localStorage['thumb-guest {site}/api/v1/'] = 'tsg_{'x' * 43}'"
    embed(video(1), guests=True)
    page.evaluate(kill)
    page.reload()
    assert_shows(like_button(page), liked=False, count=0)
    assert not Guest.objects.exists()

    page.evaluate(kill)
    saved(page, like_button(page).click)
    assert_shows(like_button(page), liked=True, count=1)
    assert live_count("1", "video") == 1


def test_a_guest_who_signs_in_keeps_the_likes(page, embed):
    provider = "<script>var current, likeToken = () => current</script>"
    embed(provider + video(1), 'data-token-provider="likeToken"', guests=True)
    saved(page, like_button(page).click)
    merges = requests_to(page, "/merge")
    page.evaluate("t => { current = t; document.body.click() }", token("ann"))
    page.wait_for_function("!localStorage.length")
    assert_shows(like_button(page), liked=True, count=1)
    assert (likers(1), len(merges)) == ({"ann"}, 1)


def test_a_session_takes_over_from_the_guest(page, sign_in, alice, make_blog, change_blog_type):
    first, second = make_blog(), make_blog()
    change_blog_type(guests=True)
    page.goto(first.get_absolute_url())
    saved(page, like_button(page).click)
    page.reload()
    assert_shows(like_button(page), liked=True, count=1)

    sign_in(alice)
    page.goto(second.get_absolute_url())
    saved(page, like_button(page).click)
    page.wait_for_function("!localStorage.length")
    assert all(each.liked for each in selectors.states(alice, "blog", [first.pk, second.pk]))
