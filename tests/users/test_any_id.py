"""Paths, URLs and words in any script are ids, and ids that merely look alike are different."""

from urllib.parse import quote

import pytest
from django.apps import apps
from django.contrib.auth.models import AnonymousUser
from django.urls import reverse

from tests.likes import live_count, stored_count, stored_likers, sync
from tests.lists import external, store, walk
from thumbs import selectors, services
from thumbs.db import likes
from thumbs.db.fields import ExactTextField
from thumbs.errors import InvalidId
from thumbs.models import DeadLetter, Thumb
from thumbs.ops import jobs
from thumbs.redis.keys import shard_of, shards
from thumbs.values.ids import ID_LENGTH
from thumbs.values.items import Item
from thumbsite import api_urls

IN_PATHS = [
    *("post:42", "/posts/hello/", "/posts/hello", "gid://shop/Product/1", "aGk=", "绿茶", "a,b"),
    *("x", "x/users", "x/", "/", "a/b", "a%2Fb", "100%", "a b", "a+b", "a?b=c#d;e", "../x"),
]
ALIKE = ["cafe", "Cafe", "café", "cafe\u0301", "ss", "ß", "😀", "😁", "\uff5e", "👩\u200d💻"]
ODD = ["{0}", "}{", "*", "@", "[a-z]?", "a\\", "'\"", "<b>", "%s", "=1+1", "...", "😀" * 200]
IDS = IN_PATHS + ALIKE + ODD


@pytest.fixture(autouse=True)
def page():
    with external("page", public=True):
        yield


def url(item_id):
    return f"/thumbs/page/{quote(item_id, safe='')}"


def pages(client, address):
    while address:
        answer = client.get(address).json()
        yield from answer["results"]
        address = answer["next"]


@pytest.mark.on_both_servers
def test_an_encoded_id_in_a_path_is_its_own_item(api, host):
    ann = host("ann")
    for each in IN_PATHS:
        answer = ann.put(url(each)).json()
        assert (answer["id"], answer["count"], answer["changed"]) == (each, 1, True)
        assert ann.get(url(each)).json()["id"] == each
        assert ann.get(url(each) + "/").json()["id"] == each
    states = ann.get("/thumbs/page", params={"id": IN_PATHS}).json()["results"]
    assert [(each["id"], each["liked"]) for each in states] == [(i, True) for i in IN_PATHS]
    assert ann.delete(url("x/users")).json()["count"] == 0
    assert ann.get(url("x")).json()["count"] == 1


@pytest.mark.on_both_servers
@pytest.mark.parametrize("item_id", ["x/users", "/a/../绿茶%2F/"])
def test_the_next_page_of_likers_keeps_the_id(api, host, item_id):
    for user in ("ann", "bo", "cy"):
        host(user).put(url(item_id))
    assert len(list(pages(api(), f"{url(item_id)}/users?limit=1"))) == 3


@pytest.mark.on_both_servers
def test_a_path_with_no_id_in_it_stores_nothing(api, host):
    ann = host("ann")
    for tail in ("a/b", "%FF", "a%0Ab", "%20a", "a%2F%00", "x" * 201, ""):
        assert ann.put(f"/thumbs/page/{tail}").status_code in {400, 404}, tail
    assert ann.get("/thumbs/page?id=%FF").status_code == 400
    sync()
    assert not Thumb.objects.exists()


def test_a_server_that_only_gives_the_decoded_path_takes_any_id_too(client, key):
    headers = {"Authorization": f"Bearer {key}", "Thumbs-User": "ann"}
    for each in IN_PATHS:
        answer = client.put(f"/api/v1{url(each)}", headers=headers).json()
        assert (answer["id"], answer["count"]) == (each, 1)
        assert len(client.get(f"/api/v1{url(each)}/users").json()["results"]) == 1
    assert client.get(f"/api/v1{url('/posts/hello/')}").json()["id"] == "/posts/hello/"


@pytest.mark.parametrize("variable", ["RAW_URI", "REQUEST_URI"])
def test_the_path_as_sent_counts_where_a_server_has_tidied_it(client, variable):
    sent = {variable: f"/shop/api/v1{url('/a')}?x=1"}
    assert client.get("/api/v1/thumbs/page/a", SCRIPT_NAME="/shop", **sent).json()["id"] == "/a"


@pytest.mark.on_both_servers
def test_every_route_of_an_item_takes_any_id(api, host):
    for each in ("x", "x/users"):
        host("ann").put(url(each))
    assert host().delete("/items/page/x%2Fusers").status_code == 204
    sync()
    assert [*Thumb.objects.values_list("item_id", flat=True)] == ["x"]
    routes = [str(each.pattern) for each in api_urls.urlpatterns]
    starts = {route.partition("/")[0] for route in routes if "<str:type>/<str:id>" in route}
    assert starts == {route.partition("/")[0] for route in routes if "<path:id>" in route}


def test_every_table_holds_any_id():
    fields = [f for model in apps.get_models() for f in model._meta.fields if f.name == "item_id"]
    assert {(type(each), each.max_length) for each in fields} == {(ExactTextField, ID_LENGTH)}


def test_what_cannot_be_seen_or_sent_is_no_id(alice):
    unseen = [f"a{each}b" for each in "\0\t\n\x7f\x85\u200b\u2028\u202e\ufeff\ufffd\ud800"]
    for each in ["", ".", "..", " a", "a ", "a\n", "\u3000a", "a\xa0", "绿" * 201, *unseen]:
        with pytest.raises(InvalidId):
            services.like(alice, "page", each)


def test_ids_are_stored_exactly_and_ordered_as_in_python(alice, bob, redis):
    store([(alice, each, 1_700_000_000_000) for each in IDS], "page")
    ranking = selectors.ranking(alice, "page", limit=100, period="all")
    assert [each.id for each in ranking] == sorted(IDS)
    history = walk(lambda cursor: selectors.history(alice, cursor=cursor, limit=3))
    assert [each.id for each in history] == sorted(IDS, reverse=True)

    assert all(services.like(bob, "page", each).count == 2 for each in IDS)
    sync()
    redis.flushall()
    states = selectors.states(bob, "page", IDS)
    assert [(each.id, each.count, each.liked) for each in states] == [(i, 2, True) for i in IDS]
    assert (jobs.compensate().drifted, DeadLetter.objects.count()) == (0, 0)

    services.delete_item("page", "café")
    sync()
    assert [stored_count(each, "page") for each in ALIKE[:4]] == [2, 2, 0, 2]


def test_the_database_puts_each_id_in_the_shard_that_python_does(alice, settings):
    settings.THUMBS_SHARDS = 3
    store([(alice, each, 1_700_000_000_000) for each in IDS], "page")
    for shard in shards():
        found = {item for item, _ in likes.of_users([str(alice.pk)], 99, shard=shard.number, of=3)}
        assert found >= {Item.of("page", i) for i in IDS if shard_of(f"page:{i}") is shard}
    alice.delete()
    sync()
    assert not Thumb.objects.exists()


def test_an_id_that_spells_another_item_and_its_user_is_not_taken_for_them(alice):
    ids, user = ["a", f"a:{alice.pk}", "a"], str(alice.pk)
    services.set_many([(user, "page", each, True) for each in ids])
    assert [live_count(each, "page") for each in ids] == [1, 1, 1]
    sync()
    assert [stored_likers(each, "page") for each in ids] == [[alice.pk]] * 3
    assert selectors.state(AnonymousUser(), "page", "a:").count == 0


def test_the_admin_finds_and_links_any_id(alice, make_user, client):
    store([(alice, each, 1_700_000_000_000) for each in IDS], "page")
    client.force_login(make_user(is_staff=True, is_superuser=True))
    address = reverse("admin:thumbs_thumb_changelist")
    assert "<b>" not in client.get(address).text
    for each in ("a?b=c#d;e", "café", "a b", "'\""):
        assert f"?q={quote(f'page:{each}', safe=' ').replace(' ', '+')}" in client.get(address).text
        found = client.get(address, {"q": f"page:{each}"}).context["cl"].result_list
        assert [thumb.item_id for thumb in found] == [each]
