"""Ways for tests to press and read a <thumb-button>."""

from playwright.sync_api import expect

PAST_REPEAT_MS = 320


def like_button(page):
    return page.get_by_role("button", name="Like").first


def assert_shows(button, *, liked, count):
    expect(button).to_have_attribute("aria-pressed", str(liked).lower())
    expect(button).to_have_text(str(count))


def saved(page, press):
    """Press, wait for the server's answer, and then until a press is no longer a repeat."""
    with page.expect_response(lambda r: r.request.method in {"PUT", "DELETE"} and r.status != 401):
        press()
    page.wait_for_timeout(PAST_REPEAT_MS)


def api_calls(page):
    calls = []
    page.on("request", lambda request: "/api/" in request.url and calls.append(request.method))
    return calls


def hold_writes(page):
    """Give a list in which likes and unlikes wait until the test lets them go."""
    held = []
    page.route("**/api/v1/thumbs/*/*", lambda route, _request: held.append(route))
    return held
