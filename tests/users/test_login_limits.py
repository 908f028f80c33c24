import pytest

from users.forms import SignInForm, SignUpForm
from users.models import User


@pytest.fixture(autouse=True)
def _two_an_hour(settings):
    settings.LOGIN_RATE = "2/hour"


def test_all_api_calls_with_a_password_share_one_limit(api, carol, password):
    right = {"username": "carol", "password": password}
    change = {"current_password": "wrong", "new_password": "a new password"}
    assert api().post("/tokens", json={**right, "password": "wrong"}).status_code == 401
    assert api(carol).put("/users/me/password", json=change).status_code == 400
    for answer in (
        api().post("/tokens", json=right),
        api().post("/users", json={**right, "username": "new"}),
        api(carol).put("/users/me/password", json=change),
    ):
        assert answer.status_code == 429
        assert 0 < int(answer.headers["Retry-After"]) <= 3600


def test_forms_are_limited_by_address(rf, carol, password):
    def form(kind, address, username="carol"):
        return kind(rf.post("/", REMOTE_ADDR=address), {"username": username, "password": password})

    assert [form(SignInForm, "192.0.2.1").is_valid() for _ in range(3)] == [True, True, False]
    assert form(SignUpForm, "192.0.2.1", "new").has_error("__all__", "rate_limited")
    assert User.objects.count() == 1
    assert form(SignInForm, "192.0.2.2").is_valid()


def test_the_admin_login_answers_429(client, carol, password):
    User.objects.update(is_staff=True)
    for _ in range(2):
        assert client.get("/admin/login/").status_code == 200
        client.post("/admin/login/", {"username": "carol", "password": "wrong"})
    answer = client.post("/admin/login/", {"username": "carol", "password": password})
    assert (answer.status_code, "Too many requests" in answer.text) == (429, True)
    assert int(answer["Retry-After"]) > 0
    assert client.get("/admin/").status_code == 302


def test_logins_go_on_with_redis_down(api, client, carol, password, redis_down):
    User.objects.update(is_staff=True)
    right = {"username": "carol", "password": password}
    with redis_down():
        assert api().post("/tokens", json=right).status_code == 201
        assert client.post("/admin/login/", right).status_code == 302
        assert client.get("/admin/").status_code == 200


def test_logins_are_still_limited_with_redis_down(api, redis_down):
    guess = {"username": "carol", "password": "a guess"}
    with redis_down():
        statuses = [api().post("/tokens", json=guess).status_code for _ in range(6)]
    assert (statuses[0], statuses[-1]) == (401, 429)
