"""A host lists its items, gives them owners and closes them."""

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import AnonymousUser
from django.db import transaction

from tests.faults.interrupts import snapshot
from tests.likes import periodic_sync, stored_count, sync
from tests.transfer import csv_of, run_import
from thumbs import registry, selectors, services
from thumbs.db import details
from thumbs.errors import ItemClosed, ItemNotFound, OwnItem
from thumbs.events import deliver_due
from thumbs.models import DeadLetter, ItemDetail, StaleRule, Thumb
from thumbs.ops import jobs
from thumbs.redis import entries
from thumbs.signals import thumb_changed
from users.models import User

ADMIN = "/admin/thumbs/itemdetail/"


@pytest.fixture
def configure(video):
    """Register `video` anew with these options, as a restart with other settings would."""

    def register(**options):
        registry.unregister("video")
        registry.register_external("video", public=True, **options)

    return register


@pytest.fixture
def profile():
    """A model with details: a user's row is their own, and open while they are staff."""
    yield registry.register(User, "profile", owner="id", open="is_staff", self_likes=False)
    registry.unregister("profile")


def put(host, item_id="a", **fields):
    answer = host().put(f"/items/video/{item_id}", json=fields)
    assert answer.status_code == 200
    return answer.json()


def like(host, user="u1", item_id="a", method="PUT", **body):
    answer = host(user).request(method, f"/thumbs/video/{item_id}", json=body or None)
    return answer.json().get("code") or answer.json()["count"]


def batch(host, *operations):
    sent = [{"user": u, "type": "video", "id": i, "liked": liked} for u, i, liked in operations]
    results = host().post("/thumbs", json={"operations": sent}).json()["results"]
    return [each.get("error") or each["count"] for each in results]


def test_a_put_sets_only_the_fields_that_it_has(host):
    path = "/items/video/a%2F中"
    assert host().get(path).status_code == 404
    bare = {"type": "video", "id": "a/中", "owner": None, "group": None, "open": True}
    assert host().put(path).json() == bare
    host().put(path, json={"owner": 7, "group": "音乐 2027", "open": False})
    shown = bare | {"owner": "7", "open": False}
    assert host().put(path, json={"group": None}).json() == host().get(path).json() == shown
    assert host().put(path, json=shown).json() == shown


@pytest.mark.parametrize(
    "body",
    [
        [],
        {"closed": True},
        {"item": 1},
        {"open": "false"},
        {"open": None},
        {"owner": "a b"},
        {"owner": True},
        {"group": "x" * 201},
        {"group": "a\0"},
        {"owner": "u1", "group": ["a"]},
    ],
)
def test_bad_details_store_nothing(host, body):
    assert host().put("/items/video/a", json=body).status_code == 400
    assert not ItemDetail.objects.exists()


def test_only_a_service_key_sees_or_sets_details(host, api, alice, blog):
    for method in ("GET", "PUT"):
        assert api(alice).request(method, "/items/video/a").status_code == 403
        assert api().request(method, "/items/video/a").status_code == 401
        assert host().request(method, f"/items/blog/{blog.pk}").json()["code"] == "not_external"


@pytest.mark.on_both_servers
@pytest.mark.parametrize("settle", [lambda: None, sync])
def test_a_closed_item_takes_only_unlikes(host, configure, settle):
    configure(reactions=["like", "love"])
    assert (like(host, reaction="love"), like(host, "u2")) == (1, 2)
    settle()
    put(host, open=False)
    assert host("u3").put("/thumbs/video/a").status_code == 409
    assert like(host, "u2", reaction="love") == "item_closed"
    operations = [("u3", "a", True), ("u2", "a", False), ("u3", "b", True)]
    assert batch(host, *operations) == ["item_closed", 1, 1]
    assert batch(host, ("new", "a", True)) == ["item_closed"]
    assert not User.objects.filter(external_id="new").exists()
    settle()
    assert like(host, "u2") == "item_closed"
    assert host("u1").get("/thumbs/video/a").json()["counts"] == {"like": 0, "love": 1}
    put(host, open=True)
    assert like(host, "u3") == 2
    jobs.sync_all()
    assert (stored_count("a", "video"), jobs.compensate().drifted) == (2, 0)
    assert not DeadLetter.objects.exists()


def test_an_owner_cannot_like_their_own_item(host, configure):
    assert put(host, owner="u1")
    assert like(host) == 1
    configure(self_likes=False)
    assert host("u1").put("/thumbs/video/a").status_code == 403
    assert batch(host, ("u1", "a", True), ("U1", "a", True)) == ["own_item", 2]
    owner = User.objects.get(external_id="u1")
    with pytest.raises(OwnItem):
        services.like(owner, "video", "a")
    assert isinstance(services.set_many([(str(owner.pk), "video", "a", True)])[0], OwnItem)
    assert like(host, method="DELETE") == 1
    put(host, owner="new")
    assert (like(host, "new"), like(host)) == ("own_item", 2)


def test_only_listed_items_exist_and_the_others_keep_their_likes(host, configure):
    def shown():
        states = host("u1").get("/thumbs/video?ids=a,b,c").json()["results"]
        lists = [
            selectors.ranking(AnonymousUser(), "video", period="all"),
            selectors.history(User.objects.get(external_id="u1")).results,
        ]
        ids = [each["id"] for each in states]
        assert all(sorted(each.id for each in found) == ids for found in lists)
        return ids

    assert batch(host, ("u1", "a", True), ("u1", "b", True), ("u2", "b", True)) == [1, 1, 2]
    sync()
    assert len(selectors.ranking(AnonymousUser(), "video", period="all")) == 2
    assert like(host, "u3", "b") == 3
    configure(listed=True)
    put(host, "a")
    assert shown() == ["a"]
    assert (like(host, "u4", "b"), like(host, "u4", "c")) == ("item_not_found",) * 2
    assert batch(host, ("u5", "c", True), ("u1", "c", True)) == ["item_not_found"] * 2
    assert host().get("/thumbs/video/b/users").status_code == 404
    assert like(host, "u2", "b", "DELETE") == "item_not_found"
    jobs.sync_all()
    assert (jobs.compensate().drifted, stored_count("b", "video")) == (0, 2)
    put(host, "b")
    assert like(host, "u4", "b") == 3
    jobs.sync_all()
    assert shown() == ["a", "b"]


@pytest.mark.on_both_servers
def test_a_made_up_id_stores_nothing_and_creates_no_user(host, configure):
    configure(listed=True, views=True)
    put(host)
    assert like(host, "u1", "fake") == like(host, "u2", "fake", "DELETE") == "item_not_found"
    assert batch(host, ("u3", "fake", True)) == ["item_not_found"]
    assert host("u4").post("/views/video/fake").status_code == 404
    sync()
    assert not Thumb.objects.exists()
    assert not User.objects.exclude(external_id=None).exists()
    assert like(host, "u1") == 1


def test_an_import_takes_only_listed_items(host, configure, tmp_path):
    configure(listed=True)
    put(host)
    result = run_import(tmp_path, csv_of(("ext:u1", "video", "a"), ("ext:u2", "video", "fake")))
    assert result.failed
    assert "line 3: There is no video fake. List it first" in result.err
    assert list(Thumb.objects.values_list("item_id", flat=True)) == ["a"]
    assert not User.objects.filter(external_id="u2").exists()


def test_a_merge_moves_the_likes_of_closed_and_unlisted_items(host, configure):
    assert batch(host, ("u1", "a", True), ("u1", "b", True), ("u2", "b", True)) == [1, 1, 2]
    configure(listed=True)
    put(host, "a", open=False)
    assert host().post("/external-users/u2/merge", json={"from": "u1"}).status_code == 204
    put(host, "b")
    for user in "u1", "u2":
        states = host(user).get("/thumbs/video?ids=a,b").json()["results"]
        assert [(each["liked"], each["count"]) for each in states] == [(user == "u2", 1)] * 2


def test_deleting_an_item_drops_its_details(host, configure):
    put(host, open=False)
    assert like(host) == "item_closed"
    host().delete("/items/video/a")
    sync()
    assert (host().get("/items/video/a").status_code, like(host)) == (404, 1)


def test_events_name_the_owner_until_they_are_erased(host, alice, blog):
    def hear(event, **_):
        owners.append(event.owner)

    owners = []
    thumb_changed.connect(hear)
    try:
        put(host, owner="u9")
        for act in (
            lambda: like(host),
            lambda: services.like(alice, blog),
            lambda: (like(host, "u2"), host().delete("/external-users/u9")),
        ):
            act()
            sync()
            deliver_due()
    finally:
        thumb_changed.disconnect(hear)
    assert owners == ["u9", {"id": str(blog.author_id), "username": "author"}, None]
    assert put(host)["owner"] is None


def test_a_models_rows_follow_their_own_fields(profile, make_user, alice, bob):
    row = make_user(is_staff=True)
    with pytest.raises(OwnItem):
        services.like(row, row)
    assert services.like(alice, row).count == 1
    row.is_staff = False
    with transaction.atomic():
        row.save()
        transaction.set_rollback(True)
    assert services.like(alice, row).count == 1
    row.save(update_fields=["is_staff"])
    with pytest.raises(ItemClosed):
        services.like(bob, row)
    assert services.unlike(alice, row).count == 0
    row.is_staff = True
    row.save()
    assert services.like(bob, row).count == 1


def test_staff_list_and_close_an_item(host, configure, admin_client):
    configure(listed=True)
    form = {"item_type": "video", "item_id": "a", "open": "on"}
    assert admin_client.post(f"{ADMIN}add/", form | {"owner": "不"}).status_code == 200
    assert admin_client.post(f"{ADMIN}add/", form | {"group": "组"}).status_code == 302
    assert admin_client.post(f"{ADMIN}add/", form).status_code == 200
    assert like(host) == 1
    row = ItemDetail.objects.get()
    for text in ("a", "组", "video:a"):
        assert list(admin_client.get(ADMIN, {"q": text}).context["cl"].result_list) == [row]
    admin_client.post(f"{ADMIN}{row.pk}/change/", {"group": "组"})
    assert like(host, "u2") == "item_closed"
    admin_client.post(f"{ADMIN}{row.pk}/delete/", {"post": "yes"})
    assert (like(host, "u2"), LogEntry.objects.count()) == ("item_not_found", 3)


@pytest.mark.with_redis
class TestWithRedis:
    def test_a_warm_like_runs_no_sql(self, host, configure, django_assert_num_queries):
        configure(listed=True, self_likes=False)
        put(host, owner="u2")
        put(host, "b", open=False)
        jobs.sync_all()
        calls = [("u1", "a"), ("u2", "a"), ("u1", "b"), ("u1", "c")]
        answers = [like(host, *call) for call in calls]
        assert answers == [1, "own_item", "item_closed", "item_not_found"]
        put(host, owner="u2", group="another")
        sync()
        with django_assert_num_queries(0):
            assert [like(host, *call) for call in calls] == answers
            assert batch(host, ("u1", "a", True), ("u2", "a", True)) == answers[:2]

    @pytest.mark.parametrize("cached", [False, True])
    def test_a_fill_that_read_it_open_does_not_open_it(
        self, video, alice, bob, monkeypatch, cached
    ):
        def read_then_close(items):
            monkeypatch.setattr(details, "rules", rules)
            found = rules(items)
            services.set_item("video", "a", open=False)
            return found

        if cached:
            services.like(bob, "video", "a")
        services.set_item("video", "a", open=False)
        services.set_item("video", "a", open=True)
        rules = details.rules
        monkeypatch.setattr(details, "rules", read_then_close)
        with pytest.raises(ItemClosed):
            services.like(alice, "video", "a")

    def test_the_sync_closes_what_an_outage_left_open(self, host, redis_down):
        assert like(host) == 1
        sync()
        client = host()
        with redis_down():
            assert client.put("/items/video/a", json={"open": False}).status_code == 503
        periodic_sync()
        assert (like(host, "u2"), StaleRule.objects.count()) == ("item_closed", 0)

    def test_a_repeat_closes_what_an_outage_left_open(self, host, redis_down):
        assert like(host) == 1
        with redis_down():
            host().put("/items/video/a", json={"open": False})
        put(host, open=False)
        assert like(host, "u2") == "item_closed"

    @pytest.mark.one_node
    @pytest.mark.parametrize("settle", [lambda: None, periodic_sync])
    def test_the_sync_closes_what_a_rollback_opened(self, host, redis, settle):
        assert like(host) == 1
        sync()
        roll_back = snapshot(redis)
        put(host, open=False)
        settle()
        roll_back()
        periodic_sync()
        assert like(host, "u2") == "item_closed"

    def test_an_update_with_no_signal_is_noticed(self, profile, make_user, alice, bob, redis):
        row = make_user(is_staff=True)
        services.like(alice, row)
        User.objects.update(is_staff=False)
        sync()
        with pytest.raises(ItemClosed):
            services.like(bob, row)
        (key,) = redis.keys("thumb:*:item:profile:*")
        assert 0 < redis.ttl(key) <= entries.ABSENT_TTL  # So an update that opens it is, too.

    def test_an_unlisted_item_is_absent_while_redis_is_down(self, configure, alice, redis_down):
        configure(listed=True)
        services.set_item("video", "a")
        with redis_down():
            assert not selectors.state(alice, "video", "a").live
            with pytest.raises(ItemNotFound):
                selectors.state(alice, "video", "b")
