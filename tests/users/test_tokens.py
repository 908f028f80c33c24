from datetime import timedelta

import pytest
from django.contrib import auth
from django.contrib.auth.hashers import make_password
from django.contrib.auth.management.commands import changepassword
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.utils import timezone
from rest_framework.permissions import IsAuthenticated
from rest_framework.response import Response
from rest_framework.views import APIView

from thumbs.errors import Unavailable
from users import authentication, bearers, tokens
from users.models import Token, User, revoke_tokens


@pytest.fixture
def item(blog):
    return f"/thumbs/blog/{blog.pk}"


@pytest.fixture
def warm(api, carol, item):
    """Carol's client, whose token Redis remembers."""
    client = api(carol)
    assert client.put(item).status_code == 200
    return client


@pytest.mark.with_redis
def test_a_warm_like_runs_no_sql(warm, item, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert warm.delete(item).json()["changed"]


def test_only_a_digest_is_stored(alice, bob, api):
    secrets = tokens.issue_many([alice, bob])
    names = [api(Authorization=f"Bearer {s}").get("/users/me").json()["username"] for s in secrets]
    assert names == ["alice", "bob"]
    assert not any(secret[-43:] in str(list(Token.objects.values())) for secret in secrets)


@pytest.mark.parametrize(
    "header",
    [
        *(b"", b"Bearer", b"Bearer x", b"Basic YTpi", b"Bearer a.b.c"),
        *(b"Bearer " + start + b"x" * 43 for start in (b"1.", b"tsk_", b"9" * 30 + b".")),
        b"Bearer " + b"x" * 50_000,
    ],
    ids=lambda header: ascii(header[:20]),
)
def test_a_bad_header_is_401_on_reads_too(api, item, header):
    for method in ("GET", "PUT"):
        answer = api(Authorization=header).request(method, item)
        assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("header", ["Bearer é", "Bearer ١." + "x" * 43, "Bearer 1." + "é" * 43])
def test_a_header_that_is_not_ascii_is_401(client, item, header):
    assert client.get(f"/api/v1{item}", HTTP_AUTHORIZATION=header).status_code == 401


def test_a_token_is_bound_to_its_user_id(api, warm, bob, item):
    random = warm.headers["Authorization"].partition(".")[2]
    assert api(Authorization=f"Bearer {bob.pk}.{random}").put(item).status_code == 401


def test_an_expired_token_is_refused_and_pruned_by_a_login(api, carol, password):
    client = api(carol)
    Token.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.get("/users/me").status_code == 401
    api().post("/tokens", json={"username": "carol", "password": password})
    assert Token.objects.get().expires_at > timezone.now()


def test_a_login_prunes_expired_sessions(client, carol):
    Session.objects.create(session_key="old", expire_date=timezone.now())
    client.force_login(carol)
    assert Session.objects.get().session_key == client.session.session_key


@pytest.mark.with_redis
def test_redis_remembers_a_token_no_longer_than_it_lives(api, alice, item, redis):
    client = api(alice)
    Token.objects.update(expires_at=timezone.now() + timedelta(seconds=30))
    client.get(item)
    (name,) = redis.keys("thumb:ticket:*")
    assert 0 < redis.pttl(name) <= 30_000


def test_logout_ends_that_token_alone(api, carol, warm, item):
    other = api(carol)
    assert warm.delete("/tokens/current").status_code == 204
    assert (warm.put(item).status_code, other.put(item).status_code) == (401, 200)


def test_a_user_past_their_limit_can_log_out(settings, api, alice, item):
    settings.THUMBS_USER_RATE = "1/hour"
    client = api(alice)
    assert [client.put(item).status_code for _ in range(2)] == [200, 429]
    assert client.delete("/tokens/current").status_code == 204


def save(user, **values):
    vars(user).update(values)
    user.save()


def bulk_update(user):
    user.is_active = False
    User.objects.bulk_update([user], ["is_active"])


WITHDRAWALS = {
    "save password": lambda user: save(user, password=make_password("another one")),
    "save inactive": lambda user: save(user, is_active=False),
    "update password": lambda user: User.objects.filter(pk=user.pk).update(password="!"),
    "update inactive": lambda user: User.objects.filter(is_active=True).update(is_active=False),
    "bulk update": bulk_update,
    "delete": lambda user: user.delete(),
    "delete many": lambda user: User.objects.filter(pk=user.pk).delete(),
}


@pytest.mark.parametrize("route", WITHDRAWALS)
def test_a_withdrawal_takes_effect_at_once_and_for_good(carol, warm, item, redis, route):
    WITHDRAWALS[route](carol)
    assert warm.put(item).status_code == 401
    User.objects.update(is_active=True)
    redis.flushall()
    assert warm.put(item).status_code == 401


@pytest.mark.parametrize("route", WITHDRAWALS)
@pytest.mark.with_redis
def test_a_withdrawal_that_cannot_reach_redis_changes_nothing(carol, warm, item, redis_down, route):
    before = list(User.objects.values())
    with redis_down(), pytest.raises(Unavailable):
        WITHDRAWALS[route](carol)
    assert list(User.objects.values()) == before
    assert Token.objects.exists()


@pytest.mark.with_redis
def test_the_api_answers_503_to_withdrawals_with_redis_down(warm, password, redis_down):
    change = {"current_password": password, "new_password": "a new password"}
    with redis_down():
        assert warm.delete("/tokens/current").status_code == 503
        assert warm.put("/users/me/password", json=change).status_code == 503
        assert warm.delete("/users/me").status_code == 503
        assert warm.get("/users/me").status_code == 200


def test_a_password_change_ends_all_tokens_and_sessions(api, carol, warm, password, client):
    client.force_login(carol)
    assert client.get("/api/v1/users/me").status_code == 200
    changer = api(carol)
    changer.put("/users/me/password", json={"current_password": password, "password": "a new one"})
    assert warm.get("/users/me").status_code == 401
    assert changer.get("/users/me").status_code == 401
    assert client.get("/api/v1/users/me").status_code == 401


def test_changepassword_ends_tokens(warm, item, monkeypatch):
    monkeypatch.setattr(changepassword.getpass, "getpass", lambda prompt: "a new password")
    call_command("changepassword", "carol")
    assert warm.put(item).status_code == 401


def test_other_edits_end_nothing(carol, warm, item):
    save(carol, first_name="Carol")
    User.objects.update(is_active=True)
    assert warm.put(item).status_code == 200


def test_a_hash_upgrade_ends_nothing(api, make_user, password):
    user = make_user("old", password=make_password(password, salt="short"))
    client = api(user)
    login = api().post("/tokens", json={"username": "old", "password": password})
    assert login.status_code == 201
    assert User.objects.get(pk=user.pk).password != user.password
    assert client.get("/users/me").status_code == 200


def test_a_wipe_logs_nobody_out_and_revives_nothing(api, carol, warm, item, redis):
    gone = api(carol)
    gone.delete("/tokens/current")
    redis.flushall()
    assert (warm.put(item).status_code, gone.put(item).status_code) == (200, 401)


def test_a_renewal_that_read_mysql_before_a_logout_revives_nothing(api, alice, item, monkeypatch):
    verify = bearers.verify_tokens

    def verify_then_lose_the_race(digests, writes):
        verdicts = verify(digests, writes)
        revoke_tokens(digests)
        return verdicts

    client = api(alice)
    with monkeypatch.context() as patch:
        patch.setattr(bearers, "verify_tokens", verify_then_lose_the_race)
        assert client.get(item).status_code == 200
    authentication.forget_claims()
    assert client.put(item).status_code == 401


@pytest.mark.parametrize("route", ["update password", "update inactive", "delete many"])
def test_a_login_overtaken_by_a_withdrawal_gets_no_token(api, carol, password, monkeypatch, route):
    authenticate = auth.authenticate

    def authenticate_then_lose_the_race(request, **credentials):
        user = authenticate(request, **credentials)
        WITHDRAWALS[route](user)
        return user

    monkeypatch.setattr(auth, "authenticate", authenticate_then_lose_the_race)
    login = api().post("/tokens", json={"username": "carol", "password": password})
    assert login.status_code == 401
    assert not Token.objects.exists()


@pytest.mark.parametrize("start", ["1.", "tsk_"])
def test_a_plain_drf_view_gets_complete_authentication(make_user, rf, start):
    class Plain(APIView):
        permission_classes = [IsAuthenticated]

        def get(self, request):
            return Response(request.user.pk)

    def ask(secret):
        return Plain.as_view()(rf.get("/", HTTP_AUTHORIZATION=f"Bearer {secret}"))

    secret, _ = tokens.issue(make_user(pk=1))
    assert ask(start + "x" * 43).status_code == 401
    assert ask(secret).data == 1


@pytest.mark.parametrize("path", ["/users/me", "/users/me/thumbs", "/blogs", "/thumbs/blog?ids=1"])
def test_no_cache_may_keep_an_answer_to_a_session(client, carol, path):
    client.force_login(carol)
    answer = client.get(f"/api/v1{path}")
    assert (answer.status_code, answer["Cache-Control"]) == (200, "no-store")
