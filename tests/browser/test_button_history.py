"""The button in a page that the browser restores from its back/forward cache."""

import pytest

from tests.browser.buttons import assert_shows, like_button, saved, token, video
from thumbsite.dev.waiting import wait_for

LAUNCH_OPTIONS = {"ignore_default_args": ["--disable-back-forward-cache"]}

# Playwright loses track of a restored page, so the page itself reports what it shows.
REPORTER = """<script>
    addEventListener("pageshow", ({ persisted }) => persisted && setInterval(() => {
      const button = document.querySelector("thumb-button").shadowRoot.querySelector("button");
      fetch(`%s/?${button.ariaPressed}-${button.innerText}`, { mode: "no-cors" });
    }, 50));
</script>"""


@pytest.mark.chromium_only
def test_a_restored_page_shows_a_like_made_meanwhile(page, embed, serve):
    reports = []

    def listener(environ, start_response):
        reports.append(environ["QUERY_STRING"])
        start_response("204 No Content", [])
        return []

    embed(video(1, count=0) + REPORTER % serve(listener), f'data-token="{token()}"')
    page.goto(f"{page.url}next")
    saved(page, like_button(page).click)
    assert_shows(like_button(page), liked=True, count=1)
    page.evaluate("setTimeout(() => history.back())")
    wait_for(lambda: "true-1" in reports)
