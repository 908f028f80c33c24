"""What a user likes: stored rows and unsynced changes as one list."""

import pytest
from django.contrib.auth.models import Permission

from tests.databases import rows_read
from tests.likes import sync
from tests.lists import external, own_blogs, redis_down, store, walk
from thumbs import selectors
from thumbs.conf import conf
from thumbs.db import stored
from thumbs.services import delete_item, like, set_many, unlike


@pytest.fixture(autouse=True)
def clips():
    with external("clip"), external("clip2"):
        yield


def history(user, limit=20, **options):
    pages = walk(lambda cursor: selectors.history(user, cursor=cursor, limit=limit, **options))
    return [f"{each.type}:{each.id}" for each in pages]


def test_a_page_that_ends_on_an_old_blog_goes_on_by_time_of_like(api, alice, make_blog):
    old, middle, new = make_blog(), make_blog(), make_blog()
    store([(alice, new.pk, 2000), (alice, middle.pk, 1001)])
    like(alice, "blog", old.pk)
    client = api(alice)
    first = client.get("/users/me/thumbs?limit=1").json()
    assert [each["id"] for each in first["results"]] == [str(old.pk)]
    assert client.get(first["next"].replace("limit=1", "limit=2")).json() == {
        "results": [
            {"type": "blog", "id": str(new.pk), "liked_at": "1970-01-01T00:00:02Z"},
            {"type": "blog", "id": str(middle.pk), "liked_at": "1970-01-01T00:00:01.001000Z"},
        ],
        "next": None,
    }


@pytest.mark.parametrize("limit", [1, 3, 100])
def test_types_and_ties_keep_one_order_through_a_sync(alice, limit):
    ids = ["7", "007", "10", "aB", "Ab"]
    for item_type in ("clip", "clip2"):
        store([(alice, each, 1000) for each in ids], item_type)
    set_many([(str(alice.pk), t, f"new{each}", True) for t in ("clip", "clip2") for each in ids])
    unlike(alice, "clip", "10")
    before = history(alice, limit)
    old = [f"{t}:{each}" for t in ("clip", "clip2") for each in ids]
    assert before[10:] == sorted(set(old) - {"clip:10"}, reverse=True)
    assert set(before[:10]) == {each.replace(":", ":new") for each in old}
    for _ in range(2):
        assert history(alice, limit) == before
        assert history(alice, limit, item_type="clip2") == [i for i in before if "clip2" in i]
        sync()


def test_a_like_made_again_moves_to_the_top(alice):
    store([(alice, "a", 1000), (alice, "b", 2000)], "clip")
    unlike(alice, "clip", "a")
    assert history(alice) == ["clip:b"]
    like(alice, "clip", "a")
    assert history(alice, limit=1) == ["clip:a", "clip:b"]
    with redis_down():
        assert history(alice) == (["clip:a", "clip:b"] if conf().direct else ["clip:b", "clip:a"])


def test_deleted_and_hidden_items_leave_before_the_sync(alice, make_blog):
    mine, lost, deleted = (make_blog(author=alice) for _ in range(3))
    with own_blogs():
        store([(alice, mine.pk, 1000), (alice, lost.pk, 2000)], "own")
        store([(alice, "a", 3000)], "clip")
        like(alice, "blog", deleted.pk)
        deleted.delete()
        delete_item("clip", "a")
        lost.author = make_blog().author
        lost.save()
        assert history(alice, limit=1) == [f"own:{mine.pk}"]


def test_a_heavy_user_pages_at_a_flat_cost(alice):
    size = stored.HEAVY + 500
    store([(alice, f"{n:05}", 1000 + n) for n in range(size)], "clip")
    unlike(alice, "clip", f"{size - 1:05}")
    like(alice, "clip", "new")
    assert history(alice, 100) == ["clip:new", *(f"clip:{n:05}" for n in range(size - 2, -1, -1))]
    with rows_read() as read:
        assert selectors.history(alice, cursor="2000:clip:01000").results[0].id == "00999"
    assert read.count < 150


def test_only_the_user_and_permitted_staff_may_read_it(api, alice, bob, make_user, blog):
    like(alice, "bookmark", blog.pk)
    staff, url = make_user(is_staff=True), f"/users/{alice.pk}/thumbs"
    assert [api(who).get(url).status_code for who in (None, bob, staff)] == [401, 403, 403]
    staff.user_permissions.add(Permission.objects.get(codename="view_thumb"))
    assert api().get("/users/me/thumbs").status_code == 401
    for who in (alice, staff):
        assert [each["type"] for each in api(who).get(url).json()["results"]] == ["bookmark"]
    assert api(bob).get("/users/999999/thumbs").status_code == 403
    assert api(staff).get("/users/999999/thumbs").json()["code"] == "user_not_found"


@pytest.mark.parametrize(
    ("query", "code"),
    [("type=nothing", "unknown_type"), ("cursor=1:2", "invalid_cursor"), ("limit=0", "invalid")],
)
def test_bad_parameters_are_refused(api, alice, query, code):
    assert api(alice).get(f"/users/me/thumbs?{query}").json()["code"] == code
