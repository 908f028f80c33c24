from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from tests.likes import live_count, stored_count, sync
from thumbs.errors import Unavailable
from users import external, service_keys
from users.errors import InvalidUserId
from users.models import ServiceKey, User

ITEM = "/thumbs/video/v"

pytestmark = pytest.mark.on_both_servers


def test_the_command_prints_the_key_alone(api, capsys):
    call_command("create_service_key", "shop")
    (secret,) = capsys.readouterr().out.splitlines()
    assert secret not in str(list(ServiceKey.objects.values()))
    client = api(Authorization=f"Bearer {secret}")
    assert client.post("/thumbs", json={"operations": []}).json() == {"results": []}


@pytest.mark.parametrize("name", [" ", "x" * 101])
def test_the_command_refuses_a_bad_name(name):
    with pytest.raises(CommandError, match="name"):
        call_command("create_service_key", name)


@pytest.mark.with_redis
def test_a_key_acts_for_the_user_it_names_or_for_nobody(host, django_assert_num_queries):
    assert host("u1").put(ITEM).json()["changed"]
    with django_assert_num_queries(0):
        assert not host("u1").put(ITEM).json()["changed"]
    assert [host(user).get(ITEM).json()["liked"] for user in ("u1", "u2", None)] == [1, 0, 0]
    assert host().put(ITEM).status_code == 403


@pytest.mark.parametrize("end", [service_keys.revoke, ServiceKey.delete])
def test_an_ended_key_stops_at_once_and_creates_no_user(host, end):
    host("u1").put(ITEM)
    end(ServiceKey.objects.get())
    assert [host(user).get(ITEM).status_code for user in ("u1", "new", None)] == [401] * 3
    assert host().delete("/external-users/u1").status_code == 401
    assert User.objects.get().external_id == "u1"


@pytest.mark.with_redis
def test_revoking_with_redis_down_changes_nothing(key, redis_down):
    with redis_down(), pytest.raises(Unavailable):
        service_keys.revoke(ServiceKey.objects.get())
    assert ServiceKey.objects.get().revoked_at is None


def test_only_a_key_may_name_a_user(api, alice, blog):
    item, header = f"/thumbs/blog/{blog.pk}", {"Thumbs-User": "u1"}
    assert api(**header).get(item).status_code == 401
    answer = api(alice, **header).put(item)
    assert (answer.status_code, answer.json()["code"]) == (403, "service_key_required")
    assert live_count(blog.pk) == 0
    assert not User.objects.exclude(external_id=None).exists()


@pytest.mark.parametrize("user", ["", "a b", "..", "a/b", "a#1", "x" * 65])
def test_a_malformed_user_id_is_named(host, user):
    answer = host(user).put(ITEM)
    assert (answer.status_code, answer.json()["code"]) == (400, "invalid_user_id")
    with pytest.raises(InvalidUserId):
        external.resolve([user])


def test_ids_that_look_alike_are_different_users(host, alice):
    ids = ["alice", "Alice", "aLice", str(alice.pk), f"00{alice.pk}", "a|b+c@d.e:f", "X" * 64]
    counts = [host(each).put(ITEM).json()["count"] for each in ids]
    assert counts == [1, 2, 3, 4, 5, 6, 7]
    assert str(alice.pk) not in external.resolve(ids).values()


def test_racing_callers_create_each_user_once():
    ids = [f"u{n}" for n in range(300)]

    def resolve(start):
        try:
            return external.resolve(ids[start::2] + ids[:100])
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(resolve, [0, 1] * 3))
    stored = {user.external_id: str(user.pk) for user in User.objects.all()}
    assert len(stored) == 300
    assert all(len(each) == 200 and each.items() <= stored.items() for each in answers)


def test_a_hosts_user_has_no_account(api, host, password):
    client = host("u1")
    for method in ("GET", "PATCH", "DELETE"):
        assert client.request(method, "/users/me").json()["code"] == "account_required"
    user = User.objects.get()
    user.set_password(password)
    user.save()
    login = api().post("/tokens", json={"username": user.username, "password": password})
    assert login.status_code == 401


def test_a_deactivated_user_is_refused_until_activated(host):
    host("u1").put(ITEM)
    User.objects.update(is_active=False)
    assert host("u1").put(ITEM).json()["code"] == "user_deactivated"
    User.objects.update(is_active=True)
    assert host("u1").get(ITEM).json()["liked"]


def test_the_user_limit_applies_but_not_the_address_limit(settings, host):
    settings.THUMBS_USER_RATE, settings.THUMBS_IP_RATE = "2/hour", "1/hour"
    assert [host(user).put(ITEM).status_code for user in "aaab"] == [200, 200, 429, 200]


def test_an_erased_user_comes_back_as_a_new_one(host, redis):
    client = host("a|1")
    client.put(ITEM)
    sync()
    client.put("/thumbs/video/pending")
    assert [host().delete("/external-users/a%7C1").status_code for _ in range(2)] == [204, 204]
    assert not User.objects.exists()
    assert redis.keys("*a|1*") == []
    assert client.put("/thumbs/video/new").json()["changed"]
    sync()
    assert [stored_count(each, "video") for each in ("v", "pending", "new")] == [0, 0, 1]


def test_a_deleted_item_loses_its_likes(host):
    host("u1").put(ITEM)
    sync()
    assert host().delete("/items/video/v").status_code == 204
    sync()
    state = host("u1").get(ITEM).json()
    assert (state["liked"], state["count"], stored_count("v", "video")) == (False, 0, 0)


def test_only_external_items_can_be_deleted(host, blog):
    paths = [f"/items/blog/{blog.pk}", "/items/song/1", "/items/video/a%20"]
    codes = [host().delete(path).json()["code"] for path in paths]
    assert codes == ["not_external", "unknown_type", "invalid_id"]


@pytest.mark.parametrize(
    "call", [("POST", "/thumbs"), ("DELETE", "/items/video/v"), ("DELETE", "/external-users/u")]
)
def test_service_calls_need_a_key(api, alice, video, call):
    assert (api().request(*call).status_code, api(alice).request(*call).status_code) == (401, 403)
