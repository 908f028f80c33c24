import secrets
from base64 import urlsafe_b64encode
from time import time

import jwt
import pytest

from tests.likes import sync
from users import authentication, jwts
from users.models import User

ITEM = "/thumbs/video/v"

pytestmark = pytest.mark.on_both_servers


@pytest.fixture
def browser(api, settings, video):
    """Make a client with a JWT. A claim that is None is left out."""
    secret = settings.JWT_SECRET = secrets.token_hex(32)

    def client(key=secret, algorithm="HS256", life=600, **claims):
        claims = {"sub": "u1", "aud": "thumbsite", "exp": int(time()) + life, **claims}
        token = jwt.encode({n: v for n, v in claims.items() if v is not None}, key, algorithm)
        return api(Authorization=f"Bearer {token}")

    return client


def test_a_jwt_speaks_for_the_same_user_as_the_header(browser, host):
    assert browser(life=3600, iat=int(time()) + 5).put(ITEM).json()["changed"]
    assert host("u1").get(ITEM).json()["liked"]


@pytest.mark.parametrize(
    "fault",
    [
        *({"life": life} for life in (-1, 3700)),
        *({"exp": exp} for exp in (None, "soon", [1], float("inf"), float("nan"), 10**400)),
        *({"aud": aud} for aud in (None, "other", 7)),
        *({"sub": sub} for sub in (None, "", 7, "a b", "é")),
        {"nbf": 2**40},
        {"key": "k" * 64},
        {"algorithm": "HS512"},
        {"algorithm": "none", "key": None},
    ],
    ids=lambda fault: ascii(fault)[:30],
)
def test_a_faulty_jwt_is_401_and_creates_no_user(browser, fault):
    assert browser(**fault).put(ITEM).status_code == 401
    assert not User.objects.exists()


@pytest.mark.parametrize("header", [b"[" * 750, b'{"alg": []}', b'{"alg": {}, "crit": 1}', b"\xff"])
def test_a_malformed_header_is_401(api, browser, header):
    token = urlsafe_b64encode(header).decode().rstrip("=") + ".e30.AAAA"
    assert api(Authorization=f"Bearer {token}").put(ITEM).status_code == 401


def test_jwts_are_off_without_a_secret(browser, settings):
    settings.JWT_SECRET = ""
    assert "JWT_SECRET" in browser().put(ITEM).json()["detail"]


def test_a_jwt_is_no_service_key(browser, settings):
    assert browser().put(ITEM, headers={"Thumbs-User": "u2"}).status_code == 403
    assert browser().post("/thumbs", json={"operations": []}).status_code == 403
    settings.THUMBS_IP_RATE = "1/hour"
    assert [browser(sub=user).put(ITEM).status_code for user in "ab"] == [200, 429]


def test_a_deactivated_users_jwt_is_refused(browser):
    browser().put(ITEM)
    User.objects.update(is_active=False)
    assert browser().put(ITEM).json()["code"] == "user_deactivated"


def test_a_host_whose_clock_is_a_little_ahead_is_believed(browser):
    assert browser(nbf=int(time()) + 2).put(ITEM).status_code == 200
    assert browser(nbf=int(time()) + 300).put(ITEM).status_code == 401


def test_a_jwt_that_was_good_expires(browser, monkeypatch):
    client = browser(life=60)
    assert client.put(ITEM).status_code == 200
    for module in (authentication, jwts):
        monkeypatch.setattr(module, "time", lambda: time() + 61)
    assert client.put(ITEM).status_code == 401


def test_reading_stores_no_user(browser, host):
    browser().put(ITEM)
    sync()
    assert host().delete("/external-users/u1").status_code == 204
    sync()
    for client in (browser(), browser(sub="visitor"), host("u1"), host("visitor")):
        assert client.get(ITEM).json()["liked"] is False
        assert client.get("/thumbs/video?ids=v,w").status_code == 200
        assert client.get("/users/me/thumbs").json()["results"] == []
        assert client.get("/blogs").status_code == 200
    assert not User.objects.exists()


def test_a_visitor_who_likes_sees_it_by_any_credential(browser, host):
    reader = browser()
    assert not reader.get(ITEM).json()["liked"]
    host("u1").put(ITEM)
    assert reader.get(ITEM).json()["liked"]
    batch = {"operations": [{"user": "u2", "type": "video", "id": "v", "liked": True}]}
    reader = browser(sub="u2")
    assert not reader.get(ITEM).json()["liked"]
    host().post("/thumbs", json=batch)
    assert reader.get(ITEM).json()["liked"]
