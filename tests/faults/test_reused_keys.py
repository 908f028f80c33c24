"""The database goes back in time, and gives a key to somebody or something else."""

import pytest

from blogs.models import Blog
from tests import databases
from tests.likes import assert_settled, stored_likers, sync
from tests.lists import external
from thumbs import selectors, services
from thumbs.db.dialect import sql
from thumbs.errors import NotFound
from thumbs.models import DeadLetter, SyncCursor, Thumb
from users import service_keys
from users.models import Token, User

pytestmark = pytest.mark.on_both_servers


def lose(row):
    """Take the table back to before its latest row, as a failover to a lagging replica does."""
    table = row._meta.db_table
    sql.select(f"DELETE FROM {table} WHERE id = %s", row.pk)
    databases.run(
        mysql=f"ALTER TABLE {table} AUTO_INCREMENT = {row.pk}",
        postgresql=f"ALTER TABLE {table} ALTER id RESTART WITH {row.pk}",
        sqlite=f"UPDATE sqlite_sequence SET seq = {row.pk - 1} WHERE name = '{table}'",
    )


def dead_letters():
    return [letter.record.partition(" ")[0] for letter in DeadLetter.objects.order_by("record")]


@pytest.fixture
def succession(api, make_blog, make_user):
    """The first user likes a blog and is lost. The second gets their key."""
    blogs, first = (make_blog(), make_blog()), make_user("first")
    old = api(first)
    assert old.put(f"/thumbs/blog/{blogs[0].pk}").json()["changed"]
    Token.objects.all()._raw_delete("default")
    lose(first)
    second = make_user("second")
    assert second.pk == first.pk
    return old, second, blogs


def test_a_pending_like_is_a_dead_letter_and_never_the_next_users(succession):
    _, second, (blog, _) = succession
    assert selectors.likers(second, "blog", blog.pk).results == []
    assert selectors.history(second).results == []
    sync()
    assert_settled(blog)
    assert dead_letters() == [f"blog:{blog.pk}:{second.pk}"]
    assert not selectors.state(second, "blog", blog.pk).liked


@pytest.mark.parametrize("cursor_too", [False, True])
def test_the_next_user_can_like_at_once(api, succession, cursor_too):
    old, second, (blog, other) = succession
    if cursor_too:
        SyncCursor.objects.update(slice_id="of an earlier time")
    client = api(second)
    assert not client.get(f"/thumbs/blog/{blog.pk}").json()["liked"]
    assert client.put(f"/thumbs/blog/{blog.pk}").json()["changed"]
    assert old.put(f"/thumbs/blog/{other.pk}").status_code == 401
    assert old.get(f"/thumbs/blog/{blog.pk}").status_code == 401
    sync()
    assert_settled(blog, second)
    assert_settled(other)
    assert len(dead_letters()) == 1


@pytest.mark.parametrize("evicted", [False, True])
def test_a_token_never_acts_for_the_next_user(redis, succession, evicted):
    old, second, (_, other) = succession
    if evicted:
        sync()
        for key in redis.keys("thumb:*:user:*"):
            redis.delete(key)
    for call in ("GET /users/me", "GET /users/me/thumbs", "DELETE /users/me"):
        assert old.request(*call.split()).status_code == 401
    assert old.post("/blogs", json={"title": "Mine", "content": "Text"}).status_code == 401
    old.put(f"/thumbs/blog/{other.pk}")
    sync()
    assert not Thumb.objects.exists()
    assert User.objects.filter(pk=second.pk).exists()


def test_a_hosts_users_do_not_change_places(api):
    key = service_keys.create("shop")[0]

    def client(user):
        return api(Authorization=f"Bearer {key}", **{"Thumbs-User": user})

    with external("video"):
        client("ann").put("/thumbs/video/early")
        lose(User.objects.get())
        assert client("ben").put("/thumbs/video/ben").json()["changed"]
        assert client("ann").put("/thumbs/video/ann").json()["changed"]
        sync()
    rows = Thumb.objects.values_list("user__external_id", "item_id")
    assert sorted(rows) == [("ann", "ann"), ("ben", "ben")]
    assert len(dead_letters()) == 1


@pytest.mark.parametrize("lost", ["user", "item"])
def test_a_like_whose_user_or_item_vanished_is_a_dead_letter(blog, alice, lost):
    services.like(alice, "blog", blog.pk)
    lose(alice if lost == "user" else blog)
    sync()
    assert dead_letters() == [f"blog:{blog.pk}:{alice.pk}"]


def test_a_deletion_makes_no_dead_letter(make_blog, alice, bob):
    first, second = make_blog(), make_blog()
    services.like(alice, "blog", first.pk)
    services.like(bob, "blog", second.pk)
    first.delete()
    bob.delete()
    sync()
    assert dead_letters() == []


def test_a_new_item_does_not_get_the_likes_of_a_lost_one(alice, bob, make_blog):
    services.like(alice, "blog", (first := make_blog()).pk)
    lose(first)
    second = make_blog()
    assert second.pk == first.pk
    sync()
    assert dead_letters() == [f"blog:{first.pk}:{alice.pk}"]
    assert not selectors.state(alice, "blog", second.pk).liked
    services.like(bob, "blog", second.pk)
    sync()
    assert_settled(second, bob)


def test_an_item_that_is_loaded_again_keeps_its_likes(alice, bob, blog):
    services.like(alice, "blog", blog.pk)
    sync()
    services.like(bob, "blog", blog.pk)
    lose(blog)
    Blog.objects.create(pk=blog.pk, author=blog.author)
    sync()
    assert_settled(blog, alice, bob)


def test_a_deleted_users_likes_do_not_pass_to_the_next(blog, alice, make_user):
    services.like(alice, "blog", blog.pk)
    sync()
    pk = alice.pk
    alice.delete()
    successor = make_user(pk=pk)
    with pytest.raises(NotFound):
        services.like(successor, "blog", blog.pk)
    sync()
    assert stored_likers(blog.pk) == []
    assert services.like(successor, "blog", blog.pk).changed


@pytest.mark.parametrize("change", [{"username": "renamed"}, {"date_joined": "2020-01-01T00:00Z"}])
def test_a_user_who_changes_is_still_the_same_person(api, make_blog, alice, change):
    first, second, client = make_blog(), make_blog(), api(alice)
    client.put(f"/thumbs/blog/{first.pk}")
    User.objects.filter(pk=alice.pk).update(**change)
    assert api(alice).put(f"/thumbs/blog/{second.pk}").json()["changed"]
    assert client.get(f"/thumbs/blog/{second.pk}").json()["liked"]
    sync()
    assert_settled(first, alice)
    assert_settled(second, alice)
