"""<thumb-views>, which reports a view and shows their number."""

import pytest
from playwright.sync_api import expect

from tests.browser.buttons import requests_to

POST = '<thumb-views type="video" item="/posts/绿茶/"></thumb-views>'
PASSIVE = '<thumb-views type="video" item="2" passive></thumb-views>'
PRETEND = "Object.defineProperty(document, '{}', {{ value: {}, configurable: true }})"


def test_a_view_is_reported_once_a_page_and_counted_once(page, embed):
    reports = requests_to(page, "/views/")
    embed(POST + POST + PASSIVE, views=True)
    expect(page.locator("thumb-views")).to_have_text(["1 view", "1 view", "0 views"])
    with page.expect_response("**/views/**") as report:
        page.reload()
    assert report.value.json() == {"views": 1, "counted": False}
    page.evaluate("document.documentElement.lang = 'zh'")
    expect(page.locator("thumb-views").first).to_have_text("1 次浏览")
    assert len(reports) == 2


@pytest.mark.parametrize(
    ("state", "event"), [("hidden", "visibilitychange"), ("prerendering", "prerenderingchange")]
)
def test_a_page_that_nobody_sees_reports_nothing_until_somebody_does(page, embed, state, event):
    reports = requests_to(page, "/views/")
    page.add_init_script(PRETEND.format(state, "true"))
    embed(POST, views=True)
    expect(page.locator("thumb-views")).to_have_text("0 views")
    assert reports == []
    page.evaluate(f"{PRETEND.format(state, 'false')}.dispatchEvent(new Event('{event}'))")
    expect(page.locator("thumb-views")).to_have_text("1 view")
