"""A real browser, and the real WSGI application in a thread."""

import shutil
from contextlib import ExitStack, contextmanager
from threading import Thread

import pytest
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from thumbsite.handlers import Handler

expect.set_options(timeout=30_000)  # Only so that a failure does not hang.


@contextmanager
def serving(application):
    with ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler) as server:
        server.daemon_threads = False  # No request may outlive its test.
        server.set_app(application)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on PATH.")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright runs an event loop here.
        with playwright.chromium.launch(executable_path=chromium) as running:
            yield running


@pytest.fixture
def serve(redis):
    with ExitStack() as servers:
        yield lambda application: servers.enter_context(serving(application))


@pytest.fixture
def site(serve):
    return serve(Handler())


@pytest.fixture
def page(browser, site):
    with browser.new_context(base_url=site, locale="en") as context:
        page = context.new_page()
        yield page
        assert page.page_errors() == []


@pytest.fixture
def sign_in(page, site):
    def start_session(user):
        client = Client()
        client.force_login(user)
        cookie = {"name": "sessionid", "value": client.cookies["sessionid"].value, "url": site}
        page.context.add_cookies([cookie])

    return start_session
