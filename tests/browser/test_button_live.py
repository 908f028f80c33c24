"""Buttons that follow other people's likes."""

import json
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from tests.browser.buttons import (
    assert_shows,
    let_time_pass,
    like_button,
    requests_to,
    saved,
    set_hidden,
    token,
    video,
)
from thumbs import services
from thumbsite.dev.waiting import wait_for

# Streams that the test writes to, each `{url, signal, send, end}`. Writes wait for `release()`.
STREAMS = """<script>
    var streams = [], release, refusals = 0, realFetch = fetch;
    fetch = async (url, options) => {
      if (options.method === "PUT") await new Promise((resolve) => release = resolve);
      if (!url.pathname.endsWith("/streams")) return realFetch(url, options);
      if (refusals-- > 0) return new Response("", { status: 503 });
      const body = new ReadableStream({ start: (out) => streams.push({
        url: url.href,
        signal: options.signal,
        send: (text) => out.enqueue(new TextEncoder().encode(text)),
        end: () => out.close(),
      }) });
      return new Response(body, { headers: { "Content-Type": "text/event-stream" } });
    };
</script>"""
OPEN = "streams.filter((each) => !each.signal.aborted).map((each) => each.url)"


def items_in(url):
    return parse_qs(urlsplit(url).query)["item"]


def tell(page, count):
    """Send a state in two pieces, as a network may."""
    text = f"data: {json.dumps({'type': 'video', 'id': '1', 'count': count, 'live': True})}\n\n"
    page.evaluate("pieces => pieces.forEach(streams.at(-1).send)", [text[:9], text[9:]])


def test_one_stream_follows_every_type_and_outlives_a_bad_id(page, embed, alice, blog):
    urls = requests_to(page, "/streams")
    blogs = "".join(
        f'<thumb-button type="blog" item="{n}" count="0"></thumb-button>' for n in (blog.pk, "x")
    )
    embed(video(1) + blogs + video(2, live="false"), f'data-live data-token="{token()}"')
    expect(page.get_by_role("button", disabled=True)).to_have_count(1)
    for count, change in [(1, services.like), (0, services.unlike)]:
        change(alice, "video", "1")
        change(alice, "blog", blog.pk)
        expect(page.get_by_role("button")).to_have_text([str(count), str(count), "", "0"])
    assert items_in(urls[-1]) == ["video:1", f"blog:{blog.pk}"]


def test_a_click_is_never_counted_twice_or_dropped(page, embed, alice):
    page.clock.install()
    embed(STREAMS + video(1, live=True), f'data-token="{token()}"')
    button = like_button(page)
    page.wait_for_function("streams.length")
    assert_shows(button, liked=False, count=0)
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))
    button.click()
    tell(page, 1)  # It holds the click, whose answer is not here yet.
    page.clock.run_for(2000)
    assert_shows(button, liked=True, count=1)

    saved(page, lambda: page.evaluate("release()"))
    tell(page, 0)  # It was read before the click.
    assert_shows(button, liked=True, count=1)
    services.like(alice, "video", "1")
    tell(page, 2)
    let_time_pass(page, until=lambda: button.inner_text() == "2")
    assert_shows(button, liked=True, count=2)


def test_the_stream_is_closed_while_hidden_and_comes_back_unaided(page, embed):
    page.clock.install()
    embed(STREAMS + video(1, live=True, count=0))
    page.wait_for_function("streams.length")
    set_hidden(page, True)
    page.clock.run_for(60_000)
    assert page.evaluate(OPEN) == []

    set_hidden(page, False)
    page.wait_for_function("streams.length === 2")
    page.evaluate("refusals = 3; streams[1].end()")
    let_time_pass(page, until=lambda: page.evaluate("streams.length === 3"))
    tell(page, 7)
    expect(like_button(page)).to_have_text("7")

    page.clock.fast_forward(45_000)  # With no heartbeat.
    assert page.evaluate("streams[2].signal.aborted")


def test_of_too_many_items_those_in_sight_are_followed(page, embed):
    embed(STREAMS + "".join(f"<p>{video(n, count=0)}</p>" for n in range(230)), "data-live")
    page.wait_for_function("streams.length")
    page.get_by_role("button").last.scroll_into_view_if_needed()
    page.wait_for_function("streams.length === 2")
    [url] = page.evaluate(OPEN)
    assert set(items_in(url)) == {f"video:{n}" for n in range(30, 230)}


def test_many_visible_pages_leave_connections_for_likes(page, embed, alice):
    embed(STREAMS + video(1, live=True, count=0))
    pages = [page]
    for _ in range(4):
        pages[-1].wait_for_function("streams.length")
        pages.append(page.context.new_page())
        pages[-1].goto(page.url)
    wait_for(lambda: [len(each.evaluate(OPEN)) for each in pages] == [0, 0, 1, 1, 1])
    services.like(alice, "video", "1")
    expect(like_button(page)).to_have_text("1")  # It reads in place of a stream.
