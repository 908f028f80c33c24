"""A gateway in front of the application, which notes calls to the thumbs API and can fail them."""

from io import BytesIO

PREFIX = "/api/v1/thumbs/"


class Wire:
    """While `fault` is set, calls get a 503. With "answer", the application has had them first."""

    def __init__(self, application):
        self.application = application
        self.calls = []
        self.fault = None
        self.undelivered = []

    def __call__(self, environ, start_response):
        method, path, fault = environ["REQUEST_METHOD"], environ["PATH_INFO"], self.fault
        if not path.startswith(PREFIX):
            return self.application(environ, start_response)
        self.calls.append(f"{method} {path.removeprefix(PREFIX)}")
        if not fault or method == "OPTIONS":
            return self.application(environ, start_response)
        request = {**environ, "wsgi.input": BytesIO(environ["wsgi.input"].read())}
        if fault == "answer":
            self.deliver(request)
        elif method != "GET":
            self.undelivered.append(request)
        start_response("503 Service Unavailable", [("Access-Control-Allow-Origin", "*")])
        return [b"No web server answered."]

    def deliver(self, request):
        self.application(request, lambda *_: None)
