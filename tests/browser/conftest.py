"""A real browser, and the real WSGI application in a thread."""

import shutil
import socket
from contextlib import ExitStack, contextmanager, suppress
from threading import Thread

import pytest
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.browser.buttons import SECRET
from tests.browser.wire import Wire
from thumbs import registry
from thumbsite.handlers import Handler

expect.set_options(timeout=30_000)  # Only so that a failure does not hang.
# A headless browser's own is that of a crawler, whose views do not count.
A_PERSON = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


class Server(ThreadedWSGIServer):
    daemon_threads = False  # No request may outlive its test.
    request_queue_size = 100

    def __init__(self):
        self.connections = []
        super().__init__(("127.0.0.1", 0), WSGIRequestHandler)

    def process_request(self, request, client_address):
        self.connections.append(request)
        super().process_request(request, client_address)

    def server_close(self):
        for connection in self.connections:  # Firefox keeps idle ones open for minutes.
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RD)
        super().server_close()


@contextmanager
def serving(application):
    with Server() as server:
        server.set_app(application)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def launch_chromium(playwright, **options):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on PATH.")
    return playwright.chromium.launch(executable_path=chromium, **options)


def launch_firefox(playwright, **options):
    firefox = shutil.which("firefox") or shutil.which("firefox-esr")
    if not firefox:
        pytest.fail("Firefox is not on PATH.")
    # This channel drives an ordinary Firefox, through WebDriver BiDi.
    return playwright.firefox.launch(channel="moz-firefox", executable_path=firefox, **options)


@pytest.fixture(scope="module")
def browser(pytestconfig, request):
    """The browser, started with the test module's LAUNCH_OPTIONS if it has any."""
    launch = launch_firefox if pytestconfig.option.firefox else launch_chromium
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright runs an event loop here.
        with launch(playwright, **getattr(request.module, "LAUNCH_OPTIONS", {})) as running:
            yield running


@pytest.fixture
def serve(redis):
    with ExitStack() as servers:
        yield lambda application: servers.enter_context(serving(application))


@pytest.fixture
def wire():
    return Wire(Handler())


@pytest.fixture
def site(serve, wire):
    return serve(wire)


@pytest.fixture
def page(browser, site):
    with browser.new_context(base_url=site, locale="en", user_agent=A_PERSON) as context:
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


@pytest.fixture
def embed(page, serve, site, settings):
    """Open a page of another origin that has the script. Options go to the type `video`."""

    def open_host_page(body, script_attributes="", root=site, **options):
        if options:
            registry.unregister("video")
            registry.register_external("video", **options)
        source = f"{root}/static/thumbs/thumb-button.js"
        html = f'<!doctype html><script src="{source}" {script_attributes}></script>{body}'

        def host(environ, start_response):
            start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
            return [html.encode()]

        origin = serve(host)
        settings.CORS_ALLOWED_ORIGINS, settings.JWT_SECRET = [origin], SECRET
        page.goto(origin)

    registry.register_external("video")
    yield open_host_page
    registry.unregister("video")
