"""A deferred request or response is, on first use, the same as Django's own."""

from copy import copy

import pytest
from django.core.handlers.wsgi import WSGIRequest
from django.http import HttpResponse

from thumbs.api.deferred import DeferredRequest, DeferredResponse


@pytest.mark.parametrize("path", ["/a/b", "/a/博客"])
@pytest.mark.parametrize("name", ["path", "path_info", "method", "content_type", "body", "GET"])
def test_a_request_has_what_djangos_has(rf, path, name):
    def environ():
        made = rf.put(f"{path}?q=1", "{}", "application/json").environ
        return {**made, "PATH_INFO": path.encode().decode("latin-1")}

    assert getattr(DeferredRequest(environ()), name) == getattr(WSGIRequest(environ()), name)


def test_a_response_keeps_the_changes_made_before_and_after_its_constructor():
    responses = DeferredResponse(b"{}", "text/x", 201), HttpResponse(b"{}", "text/x", 201)
    assert list(responses[0].items()) == list(responses[1].items())
    for response in responses:
        response.content, response.status_code = b"[]", 409
        response["Vary"] = "Origin"
        response.set_cookie("name", "value")
    deferred, eager = (
        (each.serialize(), list(each.items()), each.reason_phrase, each.cookies)
        for each in responses
    )
    assert deferred == eager


def test_an_unknown_attribute_is_missing_as_usual():
    response = DeferredResponse(b"{}", "text/x", 200)
    assert copy(response)["Content-Type"] == "text/x"
    assert not hasattr(response, "render")
    assert response.content == b"{}"
