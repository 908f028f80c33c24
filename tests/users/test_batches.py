import pytest

from tests.likes import stored_count, sync
from thumbs import services
from users import external
from users.models import User


def operation(**changes):
    return {"user": "u1", "type": "video", "id": "v", "liked": True, **changes}


@pytest.fixture
def send(host):
    return lambda *each: host().post("/thumbs", json={"operations": each}).json()["results"]


def test_operations_apply_in_order(send):
    results = send(
        operation(), operation(), operation(user=2), operation(liked=False), operation(user="2")
    )
    assert [(r["liked"], r["count"], r["changed"]) for r in results] == [
        (True, 1, True),
        (True, 1, False),
        (True, 2, True),
        (False, 1, True),
        (True, 1, False),
    ]


def test_external_ids_are_exact_text(send):
    ids = ["007", "7", "aB", "Ab", "0b0e1c1e-7e0a-4c53-9c39-5d3f0c1f7a11", 9007199254740993]
    assert [r["id"] for r in send(*[operation(id=each) for each in ids])] == list(map(str, ids))
    sync()
    assert [stored_count(each, "video") for each in ids] == [1] * 6


BAD = [
    *((each, "invalid_operation") for each in (None, 7, "text", [], {}, {"user": "u1"})),
    (operation() | {"reation": "down"}, "invalid_operation"),
    *((operation(liked=each), "invalid_operation") for each in (1, "true", None)),
    *((operation(id=each), "invalid_operation") for each in (True, 1.0, None, ["v"], 10**30)),
    *((operation(user=each), "invalid_operation") for each in (True, 1.5, {})),
    (operation(type=["video"]), "invalid_operation"),
    *((operation(user=each), "invalid_user_id") for each in ("", "é", "x" * 65, "a\n")),
    (operation(type="song"), "unknown_type"),
    (operation(id="a\n"), "invalid_id"),
    (operation(type="blog", id="v"), "invalid_id"),
    (operation(type="blog", id=999_999), "item_not_found"),
]


@pytest.mark.parametrize("known", [[], ["u1"]])
def test_a_bad_operation_fails_alone_and_creates_no_user(send, blog, known):
    external.resolve(known)
    good = operation(user="good", type="blog", id=blog.pk)
    first, *errors, last = send(good, *[each for each, _ in BAD], good)
    assert errors == [{"error": code} for _, code in BAD]
    assert (first["changed"], last["changed"]) == (True, False)
    created = User.objects.exclude(external_id=None).order_by("external_id")
    assert [user.external_id for user in created] == ["good", *known]


@pytest.mark.with_redis
def test_a_deleted_external_item_creates_no_user(send):
    services.delete_item("video", "v")
    assert send(operation()) == [{"error": "item_not_found"}]
    assert not User.objects.exclude(external_id=None).exists()


def test_a_deactivated_user_fails_alone(send):
    send(operation())
    User.objects.update(is_active=False)
    refused, done = send(operation(liked=False), operation(user="u2"))
    assert (refused, done["count"]) == ({"error": "user_deactivated"}, 2)


@pytest.mark.parametrize(
    "body", [[], {}, {"operations": {}}, {"operations": "x"}, {"operations": [operation()] * 1001}]
)
def test_a_malformed_batch_is_400(host, body):
    answer = host().post("/thumbs", json=body)
    assert (answer.status_code, answer.json()["errors"][0]["field"]) == (400, "operations")
    assert not User.objects.exists()


@pytest.mark.with_redis
def test_a_full_batch_is_unlimited_and_needs_no_sql_when_warm(
    send, settings, django_assert_num_queries
):
    settings.THUMBS_USER_RATE = settings.THUMBS_IP_RATE = "1/hour"
    send(*[operation(user=n % 500, id=n % 7) for n in range(1000)])
    with django_assert_num_queries(0):
        results = send(*[operation(user=n % 500, id=n % 7, liked=False) for n in range(1000)])
    assert [each["changed"] for each in results] == [True] * 1000
