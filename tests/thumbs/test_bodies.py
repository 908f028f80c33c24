"""The body of a like or a view, on Django's own handler, as in a project and its tests."""

from io import BytesIO

import pytest
from rest_framework.test import APIClient

from thumbs import selectors

CHUNKED = {"HTTP_TRANSFER_ENCODING": "chunked"}


@pytest.fixture
def path(change_blog_type, client, alice, blog):
    change_blog_type(reactions={"up": 1, "down": -1})
    client.force_login(alice)
    return f"/api/v1/thumbs/blog/{blog.pk}"


@pytest.mark.parametrize(("body", "held"), [(b'{"reaction": "down"}', "down"), (b"", "up")])
def test_a_chunked_body_is_read_where_the_server_ends_it(client, path, body, held):
    server = {"wsgi.input": BytesIO(body), "wsgi.input_terminated": True}
    assert client.generic("PUT", path, **CHUNKED, **server).json()["reaction"] == held


def test_a_chunked_body_that_cannot_be_read_stores_nothing(client, path, alice, blog, settings):
    assert client.generic("PUT", path, **CHUNKED).json()["code"] == "length_required"
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    server = {"wsgi.input": BytesIO(b'{"reaction": "down"}'), "wsgi.input_terminated": True}
    assert client.generic("PUT", path, **CHUNKED, **server).status_code == 413
    assert not selectors.state(alice, blog).liked


def test_a_test_clients_empty_form_is_no_body(client, path, alice, blog):
    drf = APIClient()
    drf.force_authenticate(alice)
    assert drf.put(path, {"reaction": "down"}).status_code == 415
    assert not selectors.state(alice, blog).liked
    assert drf.put(path, {}).json()["reaction"] == "up"
    assert client.post(f"/api/v1/views/blog/{blog.pk}").json() == {"views": 1, "counted": True}


@pytest.mark.parametrize(
    ("query", "body", "held"),
    [
        ("?reaction=down", "", "down"),
        ("?_=1&reaction=d%6Fwn", {"liked": True}, "down"),
        ("?reaction=down", {"reaction": "down"}, "down"),
        ("?_=1", {"reaction": "down"}, "down"),
        ("?_=1", "", "up"),
    ],
)
def test_the_query_may_name_the_reaction(client, path, alice, blog, query, body, held):
    assert client.put(path + query, body, "application/json").json()["reaction"] == held
    assert selectors.state(alice, blog).reaction == held


def test_a_body_may_repeat_the_path(client, path, blog):
    body = {"type": "blog", "id": blog.pk, "liked": True}
    assert client.put(path, body, "application/json").json()["changed"]


def test_a_plus_in_a_query_is_part_of_the_name(client, path, change_blog_type, alice):
    change_blog_type(reactions={"-1": -1, "+1": 1})
    assert client.put(f"{path}?reaction=+1").json()["reaction"] == "+1"
    (liker,) = client.get(f"{path}/users?reaction=+1").json()["results"]
    assert liker["reaction"] == "+1"


def test_the_query_may_name_it_for_an_id_in_the_body(client, path, blog):
    answer = client.put("/api/v1/thumbs/blog?reaction=down", {"id": blog.pk}, "application/json")
    assert answer.json()["reaction"] == "down"


@pytest.mark.parametrize("name", ["", "Down", "%FF"])
def test_an_unknown_reaction_in_the_query_stores_nothing(client, path, alice, blog, name):
    assert client.put(f"{path}?reaction={name}").json()["code"] == "unknown_reaction"
    assert not selectors.state(alice, blog).liked


@pytest.mark.parametrize(
    ("query", "body"),
    [
        ("?reaction=down", {"reaction": "up"}),
        ("?reaction=down&reaction=up", {}),
        *((f"?{name}=down", {}) for name in ("reation", "Reaction", "reaction[]")),
        *(("", {"liked": each}) for each in (False, 0, "false")),
        ("", {"id": 10**9}),
        ("", {"type": "comment"}),
    ],
)
def test_a_like_that_means_something_else_is_refused(client, path, alice, blog, query, body):
    assert client.put(path + query, body, "application/json").json()["code"] == "invalid"
    assert not selectors.state(alice, blog).liked
