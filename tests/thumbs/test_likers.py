"""Who likes an item: stored rows and unsynced changes as one list."""

from itertools import count

import pytest
from django.contrib.auth.models import AnonymousUser

from tests.databases import rows_read
from tests.likes import sync
from tests.lists import external, own_blogs, redis_down, store, walk
from thumbs import selectors
from thumbs.errors import ItemNotFound
from thumbs.lists import merge
from thumbs.lists.likers import Likers
from thumbs.redis import slices
from thumbs.redis.keys import shard_of
from thumbs.services import like, set_many, unlike
from thumbs.sync.loop import Loop
from users import service_keys
from users.models import User


def make_users(how_many):
    """Make users whose ids pass a power of ten, where their order as text is not their order."""
    first = 10 ** len(str(User.objects.latest("pk").pk + 10)) - 10
    return User.objects.bulk_create(
        User(pk=pk, username=f"u{pk}") for pk in range(first, first + how_many)
    )


def page(blog, **options):
    return selectors.likers(AnonymousUser(), "blog", blog.pk, **options)


def likers(blog, limit=20):
    return [each.user for each in walk(lambda cursor: page(blog, cursor=cursor, limit=limit))]


def test_a_change_shows_at_once_and_the_sync_alters_nothing(blog, alice, bob):
    store([(alice, blog.pk, 1000), (bob, blog.pk, 2000)])
    assert likers(blog) == [bob, alice]
    unlike(alice, "blog", blog.pk)
    assert likers(blog) == [bob]
    like(alice, "blog", blog.pk)
    before = page(blog)
    assert likers(blog, limit=1) == [alice, bob]
    sync()
    assert page(blog) == before


@pytest.mark.parametrize("synced_before_page", [0, 1, 2, None])
def test_likes_of_one_millisecond_come_once_while_another_arrives(
    api, blog, alice, synced_before_page
):
    users = make_users(25)
    set_many([(str(user.pk), "blog", blog.pk, True) for user in users])
    url, pages = f"/thumbs/blog/{blog.pk}/users?limit=10", []
    while url:
        if len(pages) == synced_before_page:
            sync()
        body = api().get(url).json()
        url = body["next"]
        pages.append(body["results"])
        like(alice, "blog", blog.pk)
    results = [each for one in pages for each in one]
    assert [len(one) for one in pages] == [10, 10, 5]
    assert len({each["liked_at"] for each in results}) == 1
    assert [each["user"] for each in results] == [
        {"id": str(user.pk), "username": user.username} for user in reversed(users)
    ]


def test_pages_are_full_whoever_is_left_out_and_the_last_has_no_next(blog):
    users = make_users(64)
    store([(user, blog.pk, 1000 + n // 5) for n, user in enumerate(users[:60])])
    set_many([(str(user.pk), "blog", blog.pk, True) for user in users[60:]])
    set_many([(str(user.pk), "blog", blog.pk, False) for user in users[30:58]])
    User.objects.filter(pk__in=[u.pk for u in (*users[:10], users[60])]).update(is_active=False)
    User.objects.filter(pk__in=[u.pk for u in (*users[14:30], users[61])]).delete()
    first = page(blog, limit=4)
    last = page(blog, limit=4, cursor=first.next)
    assert [each.user for each in first.results] == [users[n] for n in (63, 62, 59, 58)]
    assert ([each.user for each in last.results], last.next) == (users[13:9:-1], None)


@pytest.mark.parametrize("rows_first", [True, False])
def test_a_sync_in_mid_read_hides_no_like_and_revives_no_unlike(
    blog, alice, bob, monkeypatch, rows_first
):
    store([(alice, blog.pk, 1000)])
    unlike(alice, "blog", blog.pk)
    like(bob, "blog", blog.pk)
    rows, calls = Likers.rows, count()

    def rows_beside_a_sync(*args):
        early = rows(*args)
        if next(calls) == 0:
            sync()
        return early if rows_first else rows(*args)

    monkeypatch.setattr(Likers, "rows", rows_beside_a_sync)
    assert likers(blog) == [bob]


def test_the_list_is_right_at_every_step_of_a_sync(blog, monkeypatch):
    monkeypatch.setattr("thumbs.sync.loop.CHUNK", 2)
    users = make_users(9)
    store([(user, blog.pk, 1000) for user in users[:4]])
    set_many([(str(user.pk), "blog", blog.pk, n >= 3) for n, user in enumerate(users)])
    loop = Loop(shard_of(f"blog:{blog.pk}"))
    while loop.turn():
        assert likers(blog, limit=2) == users[:2:-1]


@pytest.mark.with_redis
def test_rows_alone_answer_with_the_shard_closed_or_redis_down(blog, alice, bob):
    store([(alice, blog.pk, 1000)])
    like(bob, "blog", blog.pk)
    with redis_down():
        assert likers(blog) == [alice]
    shard = shard_of(f"blog:{blog.pk}")
    slices.close(shard, slices.fresh_id(), seen_mark=slices.backlogs([shard])[0].mark)
    assert likers(blog) == [alice]


@pytest.mark.parametrize("per_ms", [1, 3000])
def test_a_deep_page_reads_as_few_rows_as_the_first(blog, per_ms):
    users = make_users(3000)
    store([(user, blog.pk, 1000 + n // per_ms) for n, user in enumerate(users)])
    for cursor in (None, f"{1000 + 1500 // per_ms}:{users[1500].pk}"):
        with rows_read() as read:
            assert len(page(blog, cursor=cursor).results) == 20
        assert read.count < 150


def test_a_page_reads_past_only_so_many_who_are_not_shown(blog, monkeypatch):
    monkeypatch.setattr(merge, "STRETCHES", 2)
    users = make_users(600)
    store([(user, blog.pk, 1000 + n) for n, user in enumerate(users)])
    User._base_manager.exclude(pk__in=[users[0].pk, users[-2].pk]).update(is_active=False)
    found, cursor = [], ""
    while cursor is not None:
        with rows_read() as read:
            shown = page(blog, cursor=cursor)
        assert read.count < 400
        found, cursor = found + [each.user for each in shown.results], shown.next
    assert found == [users[-2], users[0]]


def test_absent_deleted_and_hidden_items_are_not_found(api, alice, bob, make_blog):
    mine, deleted = make_blog(author=alice), make_blog()
    deleted_id = deleted.pk
    deleted.delete()
    with own_blogs():
        like(alice, "own", mine.pk)
        assert len(api(alice).get(f"/thumbs/own/{mine.pk}/users").json()["results"]) == 1
        for path in (f"own/{mine.pk}", f"blog/{deleted_id}", "blog/999999"):
            assert api(bob).get(f"/thumbs/{path}/users").json()["code"] == ItemNotFound.code


@pytest.mark.parametrize(
    "query",
    ["cursor=x", "cursor=1:x", "cursor=9223372036854775807:1", "limit=0", "limit=101", "limit=x"],
)
def test_bad_parameters_are_refused(api, blog, query):
    assert api().get(f"/thumbs/blog/{blog.pk}/users?{query}").status_code == 400


@pytest.mark.parametrize("path", ["/thumbs/{}/1/users", "/rankings/{}"])
def test_lists_are_closed_until_a_type_opts_in(api, alice, make_blog, path):
    make_blog(pk=1)
    service = api(Authorization=f"Bearer {service_keys.create('host')[0]}")

    def statuses(type_name):
        return [c.get(path.format(type_name)).status_code for c in (api(), api(alice), service)]

    with external("song", public=True), external("clip"):
        assert statuses("blog") == statuses("song") == [200, 200, 200]
        assert statuses("bookmark") == statuses("nothing") == [404, 404, 404]
        assert statuses("clip") == [401, 403, 200]
