"""Ways for tests to press and read a <thumb-button>."""

import re
from secrets import token_hex
from time import time

import jwt
from django.forms.utils import flatatt
from playwright.sync_api import expect

from thumbs import selectors
from thumbsite.dev.waiting import wait_for
from users.models import User

PAST_REPEAT_MS = 320
SECRET = "a secret that the host and the service share"


def token(user="ann", *, seconds=600):
    claims = {"sub": user, "aud": "thumbsite", "exp": time() + seconds, "jti": token_hex(4)}
    return jwt.encode(claims, SECRET)


def video(item, **attributes):
    return f"<thumb-button{flatatt({'type': 'video', 'item': item, **attributes})}></thumb-button>"


def reactions_to(item):
    """Give what each user who likes a video holds, by the host's id. A plain like is True."""
    users = User.objects.exclude(external_id=None)
    states = {user.external_id: selectors.state(user, "video", item) for user in users}
    return {name: each.reaction or True for name, each in states.items() if each.liked}


def likers(item):
    return set(reactions_to(item))


def message(page):
    return page.locator("[part=message]:not(:empty)")


def warnings(page):
    logged = []
    page.on("console", lambda line: line.type == "warning" and logged.append(line.text))
    return logged


def let_time_pass(page, until):
    """Skip pauses of the page's installed clock, a second at a time, until something is true."""
    wait_for(lambda: until() or page.clock.fast_forward(1000))


def like_button(page):
    return page.get_by_role("button", name="Like").first


def assert_shows(button, *, liked, count):
    expect(button).to_have_attribute("aria-pressed", str(liked).lower())
    expect(button).to_have_text(str(count))
    expect(button).to_have_css("border-style", "solid")


def assert_unknown(button, text):
    expect(button).to_have_accessible_name(re.compile("state unknown"))
    expect(button).to_have_text(text)
    assert button.get_attribute("aria-pressed") is None


def saved(page, press):
    """Press, wait for the server's answer, and then until a press is no longer a repeat."""
    with page.expect_response(lambda r: r.request.method in {"PUT", "DELETE"} and r.status != 401):
        press()
    page.wait_for_timeout(PAST_REPEAT_MS)


def api_calls(page):
    """Give a list that gains the method of each call for likes or states."""
    calls = []
    page.on("request", lambda call: "/api/v1/thumbs/" in call.url and calls.append(call.method))
    return calls


def hold_writes(page):
    """Give a list in which likes and unlikes wait until the test lets them go."""
    held = []
    page.route("**/api/v1/thumbs/*/*", lambda route, _request: held.append(route))
    return held


def set_hidden(page, hidden):
    """To a driven browser every tab is always visible, so say what it would say."""
    page.evaluate(
        """value => {
            Object.defineProperty(document, "hidden", { value, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
        }""",
        hidden,
    )


def requests_to(page, part):
    urls = []
    page.on("request", lambda request: part in request.url and urls.append(request.url))
    return urls
