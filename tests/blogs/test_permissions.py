"""Who may change a post, alike in the API and on the pages, and that no cache keeps a page."""

import re

import pytest
from django.contrib.auth.models import Permission

from blogs.models import Comment
from blogs.pages.urls import urlpatterns


@pytest.fixture(autouse=True)
def posts(alice, make_blog):
    Comment.objects.create(pk=1, blog=make_blog(author=alice, pk=1), author=alice, content="Hi")


@pytest.mark.parametrize("kind", ["blog", "comment"])
@pytest.mark.parametrize(
    "held", ["view_blog", "change_blog", "delete_blog", "change_comment", "delete_comment"]
)
def test_staff_may_do_what_their_permissions_say(api, client, make_user, kind, held):
    staff, path = make_user(is_staff=True), f"/{kind}s/1"
    staff.user_permissions.add(Permission.objects.get(codename=held))
    client.force_login(staff)
    may_change, may_delete = held == f"change_{kind}", held == f"delete_{kind}"
    page = client.get("/blogs/1").text
    assert (f"{path}/edit" in page, f"{path}/delete" in page) == (may_change, may_delete)
    text = {"title": "Mine", "content": "Mine"}
    assert client.post(f"{path}/edit", text).status_code == (302 if may_change else 403)
    assert api(staff).patch(path, json=text).status_code == (200 if may_change else 403)
    assert client.get(f"{path}/delete").status_code == (200 if may_delete else 403)
    assert api(staff).delete(path).status_code == (204 if may_delete else 403)
    assert client.post(f"{path}/delete").status_code == (404 if may_delete else 403)


def test_someone_who_is_no_longer_staff_keeps_no_power(api, make_user):
    assert api(make_user(is_superuser=True)).delete("/blogs/1").status_code == 403


@pytest.mark.parametrize("pk", ["1", "999999"])
def test_no_page_may_be_stored(client, alice, bob, pk):
    for user in (None, bob, alice):
        for route in urlpatterns:
            url = "/" + re.sub("<.*?>", pk, str(route.pattern))
            for send in (client.get, client.post):
                if user:
                    client.force_login(user)
                assert "no-store" in send(url).get("Cache-Control", ""), url
