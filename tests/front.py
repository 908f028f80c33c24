"""Calling the site from a test. The ASGI front has an event loop that runs beside the test."""

import asyncio
from concurrent.futures import Future
from threading import Thread

import httpx

from thumbsite.front.app import Front
from thumbsite.handlers import Handler


class WsgiServer(httpx.BaseTransport):
    """Gives the path as Gunicorn does: decoded to Latin-1, and as it was sent."""

    def __init__(self):
        self._handler = Handler()

    def handle_request(self, request):
        def application(environ, start_response):
            environ["PATH_INFO"] = environ["PATH_INFO"].encode().decode("latin-1")
            environ["RAW_URI"] = request.url.raw_path.decode()
            return self._handler(environ, start_response)

        return httpx.WSGITransport(application).handle_request(request)


class RunningFront(httpx.BaseTransport):
    def __init__(self, site=None):
        self.application = Front(site or Handler())
        self._transport = httpx.ASGITransport(self.application)
        self._loop = asyncio.new_event_loop()
        Thread(target=self._loop.run_forever, daemon=True).start()

    def start(self, coroutine) -> Future:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def handle_request(self, request):
        return self.together([request])[0]

    def together(self, requests):
        """Send requests so that they all arrive in one turn of the loop, in order."""

        async def send_all():
            return await asyncio.gather(*map(self.send, requests))

        return self.start(send_all()).result(60)

    async def send(self, request):
        response = await self._transport.handle_async_request(request)
        body = await response.aread()
        return httpx.Response(response.status_code, headers=response.headers, content=body)
