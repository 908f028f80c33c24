from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from tests.likes import assert_settled, sync
from thumbs import services
from users.forms import SignUpForm
from users.models import User


def test_register_log_in_and_like(api, blog, password):
    credentials = {"username": "小明", "password": password}
    made = api().post("/users", json=credentials)
    assert made.status_code == 201
    assert "password" not in made.json()
    login = api().post("/tokens", json=credentials)
    assert login.status_code == 201
    assert login.json()["user"] == {"id": made.json()["id"], "username": "小明"}
    client = api(Authorization=f"Bearer {login.json()['token']}")
    assert client.put(f"/thumbs/blog/{blog.pk}").json()["count"] == 1
    assert client.get("/users/me").json() == made.json()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("username", v) for v in ("", "👍", "a\0b", "a b", "x" * 151, "ext:1", "ext：1", None)],
        *[("username", v) for v in (["a"], "ALICE", "ａｌｉｃｅ", "ﷺ" * 100)],
        *[("password", v) for v in ("", "short", "password", "x" * 1025, "long\0enough", {})],
        ("email", "nonsense"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_registration_names_the_field(api, alice, password, field, value):
    answer = api().post("/users", json={"username": "new", "password": password, field: value})
    assert answer.status_code == 400
    assert {fault["field"] for fault in answer.json()["errors"]} == {field}
    assert User.objects.count() == 1


@pytest.mark.parametrize("body", [b"", b"[]", b"null", b"7", b"{", b"\xff"])
def test_a_malformed_body_is_400(api, carol, body):
    client = api(carol, **{"Content-Type": "application/json"})
    for method, path in [("POST", "/users"), ("POST", "/tokens"), ("PUT", "/users/me/password")]:
        assert client.request(method, path, content=body).status_code == 400


def test_of_racing_registrations_one_wins(api, password):
    def register(_):
        try:
            return api().post("/users", json={"username": "new", "password": password}).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(register, range(6))) == [201, 400, 400, 400, 400, 400]


def test_registration_can_be_closed(api, rf, settings, password):
    settings.OPEN_REGISTRATION = False
    credentials = {"username": "new", "password": password}
    answer = api().post("/users", json=credentials)
    assert (answer.status_code, answer.json()["code"]) == (403, "registration_closed")
    typed = {"username": "new", "password1": password, "password2": password}
    assert SignUpForm(rf.post("/"), typed).has_error("__all__", "registration_closed")
    assert not User.objects.exists()


def test_the_sign_up_form_makes_an_account_or_names_the_fault(rf, password):
    def form(password=password):
        typed = {"username": "new", "password1": password, "password2": password}
        return SignUpForm(rf.post("/"), typed)

    assert list(form("short").errors) == ["password1"]
    assert (good := form()).is_valid()
    assert User.objects.get() == good.get_user()
    assert list(form().errors) == ["username"]


@pytest.mark.parametrize("username", ["carol", "nobody", "👍"])
def test_wrong_credentials_are_401(api, carol, username):
    answer = api().post("/tokens", json={"username": username, "password": "wrong"})
    assert (answer.status_code, answer.json()["code"]) == (401, "wrong_credentials")


def test_a_stale_token_does_not_block_a_login(api, carol, password):
    client = api(Authorization="Bearer stale")
    login = client.post("/tokens", json={"username": "carol", "password": password})
    assert login.status_code == 201


def test_patch_changes_the_profile_and_no_privilege(api, carol, password):
    ignored = {"is_staff": True, "is_superuser": True, "external_id": "1", "password": "x", "id": 9}
    changes = {"username": "c", "email": "c@x.org", "current_password": password}
    answer = api(carol).patch("/users/me", json=changes | ignored)
    assert answer.json()["username"] == "c"
    carol.refresh_from_db()
    assert (carol.username, carol.email, carol.external_id) == ("c", "c@x.org", None)
    assert not carol.is_staff
    assert not carol.is_superuser
    assert carol.check_password(password)


def test_a_token_alone_cannot_change_where_a_password_reset_goes(api, carol, settings):
    settings.LOGIN_RATE = "1/hour"
    client, theft = api(carol), {"email": "thief@x.org"}
    assert client.patch("/users/me", json={"email": carol.email}).status_code == 200
    assert client.patch("/users/me", json=theft).json()["errors"][0]["field"] == "current_password"
    guess = theft | {"current_password": "wrong"}
    assert [client.patch("/users/me", json=guess).status_code for _ in range(2)] == [400, 429]
    assert client.get("/users/me").json()["email"] == carol.email


@pytest.mark.parametrize(
    ("username", "status"), [("bob", 400), ("ext:1", 400), ("👍", 400), ("alice", 200)]
)
def test_patch_checks_the_username(api, alice, bob, username, status):
    assert api(alice).patch("/users/me", json={"username": username}).status_code == status
    assert api(alice).get("/users/me").json()["username"] == "alice"


def test_the_profile_needs_a_user(api):
    assert api().get("/users/me").status_code == 401


def test_the_profile_counts_likes_received_but_not_bookmarks(api, blog, alice, bob):
    comment = blog.comments.create(author=blog.author, content="More")
    services.like(alice, "blog", blog.pk)
    services.like(bob, "blog", blog.pk)
    services.like(bob, "comment", comment.pk)
    services.like(bob, "bookmark", blog.pk)
    sync()
    assert api(blog.author).get("/users/me").json()["likes_received"] == 3
    assert api(bob).get("/users/me").json()["likes_received"] == 0


@pytest.mark.parametrize(
    "names", [("current_password", "new_password"), ("old_password", "password")]
)
def test_a_password_change_needs_the_current_one(api, carol, password, names):
    client = api(carol)

    def change(*values):
        return client.put("/users/me/password", json=dict(zip(names, values, strict=True)))

    assert change("wrong", "a new password").json()["errors"][0]["field"] == "current_password"
    assert change(password, "short").json()["errors"][0]["field"] == "new_password"
    assert change(password, "a new password").status_code == 204
    carol.refresh_from_db()
    assert carol.check_password("a new password")


def test_deleting_the_account_takes_its_likes(api, alice, blog):
    client = api(alice)
    client.put(f"/thumbs/blog/{blog.pk}")
    assert client.delete("/users/me").status_code == 204
    assert not User.objects.filter(username="alice").exists()
    sync()
    assert_settled(blog)
