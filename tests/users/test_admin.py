import re

import pytest
from django.contrib.admin.models import LogEntry

from tests.likes import assert_settled, sync
from thumbs import services
from users import external
from users.models import ServiceKey, User

USERS, KEYS = "/admin/users/user/", "/admin/users/servicekey/"


@pytest.fixture
def act(admin_client):
    def run(page, action, *rows):
        data = {"action": action, "_selected_action": [row.pk for row in rows], "post": "yes"}
        return admin_client.post(page, data, follow=True).text

    return run


@pytest.fixture
def reset_password(admin_client):
    data = {"password1": "a new password", "password2": "a new password", "usable_password": "true"}
    return lambda user: admin_client.post(f"{USERS}{user.pk}/password/", data, follow=True).text


@pytest.fixture
def warm(api, alice):
    client = api(alice)
    assert client.get("/users/me").status_code == 200
    return client


def test_deactivating_is_logged_and_spares_oneself(act, alice, admin_user, warm):
    assert "Deactivated 1 user." in act(USERS, "deactivate", alice, admin_user)
    assert LogEntry.objects.get().object_id == str(alice.pk)
    assert "Activated 1 user." in act(USERS, "activate", alice)
    assert warm.get("/users/me").status_code == 401


def test_nobody_erases_their_own_log_entries(act, api, admin_client, admin_user, alice):
    act(USERS, "deactivate", alice)
    answer = api(admin_user).delete("/users/me")
    assert (answer.status_code, answer.json()["code"]) == (403, "account_in_log")
    assert admin_client.post(f"{USERS}{admin_user.pk}/delete/", {"post": "yes"}).status_code == 403
    chosen = {"action": "delete_selected", "_selected_action": admin_user.pk, "post": "yes"}
    assert admin_client.post(USERS, chosen).status_code == 403
    assert LogEntry.objects.get().user == admin_user


def test_resetting_a_password_ends_tokens(reset_password, alice, warm):
    reset_password(alice)
    assert warm.get("/users/me").status_code == 401


def test_deleting_ends_tokens(act, alice, warm):
    assert "Successfully deleted 1 user" in act(USERS, "delete_selected", alice)
    assert warm.get("/users/me").status_code == 401


def test_a_users_likes_can_be_removed(act, alice, bob, blog):
    for user in (alice, bob):
        services.like(user, "blog", blog.pk)
    act(USERS, "remove_all_likes", alice)
    sync()
    assert_settled(blog, bob)


@pytest.mark.with_redis
def test_with_redis_down_it_says_so_and_changes_nothing(
    act, reset_password, alice, warm, key, redis_down
):
    with redis_down():
        pages = [
            act(USERS, "deactivate", alice),
            act(USERS, "delete_selected", alice),
            act(KEYS, "revoke", ServiceKey.objects.get()),
            reset_password(alice),
        ]
    assert all("The change was not made. Redis is unavailable." in page for page in pages)
    assert not LogEntry.objects.exists()
    assert warm.get("/users/me").status_code == 200


def test_search(admin_client, make_user):
    user = make_user("小明", email="ming@example.org")
    external.resolve(["aB", "ab"])

    def found(term):
        page = admin_client.get(USERS, {"q": term})
        return [each.username for each in page.context["cl"].result_list]

    assert found("小") == found("ming@") == found(user.pk) == ["小明"]
    assert found("aB") == ["ext:aB#2"]
    assert found("👍") == found("9" * 60) == found("%") == []


def test_a_user_can_be_added(admin_client, password):
    assert admin_client.get(f"{USERS}add/").status_code == 200
    data = {"username": "new", "password1": password, "password2": password}
    assert admin_client.post(f"{USERS}add/", data, follow=True).status_code == 200
    assert User.objects.get(username="new").check_password(password)


def test_a_hosts_user_can_be_deactivated_but_not_promoted(admin_client, host):
    page = f"{USERS}{external.resolve(['u1'])['u1']}/change/"
    assert admin_client.get(page).status_code == 200
    assert admin_client.post(page, {"is_staff": "on"}).status_code == 302
    assert not User.objects.get(external_id="u1").is_staff
    assert host("u1").get("/thumbs/video/v").status_code == 403


def test_a_key_is_shown_once_and_can_be_revoked(admin_client, api, act):
    page = admin_client.post(f"{KEYS}add/", {"name": "<shop>"})
    (secret,) = re.findall(r"tsk_[\w-]{43}", page.text)
    assert "no-store" in page["Cache-Control"]
    assert "<shop>" not in page.text
    key, client = ServiceKey.objects.get(), api(Authorization=f"Bearer {secret}")
    assert client.post("/thumbs", json={"operations": []}).status_code == 200
    for path in (KEYS, f"{KEYS}{key.pk}/change/"):
        text = admin_client.get(path).text
        assert key.prefix in text
        assert secret not in text
    assert "Revoked 1 key." in act(KEYS, "revoke", key)
    assert client.post("/thumbs", json={"operations": []}).status_code == 401
