"""Which of some users like an item."""

import pytest

from tests.likes import sync
from thumbs import registry, selectors, services


def names(client, among, path="/thumbs/page/a/users", **more):
    page = client.get(path, params={"among": among, **more}).json()
    found = [each["user"]["username"] for each in page["results"]]
    while page["next"]:
        page = client.get(page["next"]).json()
        found += [each["user"]["username"] for each in page["results"]]
    return found


def test_only_those_users_are_listed_with_their_unsynced_changes(api, host, page, make_user):
    stays, leaves, comes, never, stranger = (make_user(name) for name in "abcde")
    for user in stays, leaves, stranger:
        services.like(user, "page", "a")
    sync()
    services.unlike(leaves, "page", "a")
    services.like(comes, "page", "a")
    host("u1").put("/thumbs/page/a"), host("u2").put("/thumbs/page/a")
    among = [stays.pk, stays.pk, leaves.pk, comes.pk, never.pk, 10**12, "ext:u1", "ext:U2"]
    for _ in range(2):
        assert names(api(), among) == names(api(), among, limit=1) == ["ext:u1", "c", "a"]
        sync()
    assert [e.user for e in selectors.likers(never, "page", "a", among=[stays]).results] == [stays]
    assert selectors.likers(never, "page", "a", among=[]).results == []


def test_it_combines_with_a_reaction(api, alice, bob):
    registry.register_external("answer", public=True, reactions=["up", "down"])
    try:
        services.like(alice, "answer", "a"), services.like(bob, "answer", "a")
        sync()
        services.like(bob, "answer", "a", reaction="down")
        among, path = [alice.pk, bob.pk], "/thumbs/answer/a/users"
        for _ in range(2):
            found = [names(api(), among, path, reaction=each) for each in ("up", "down")]
            assert found == [["alice"], ["bob"]]
            sync()
    finally:
        registry.unregister("answer")


@pytest.mark.parametrize("among", [[""], ["1,2"], ["-1"], ["ext:"], ["ext:a b"], list(range(101))])
def test_a_bad_list_is_refused(api, page, among):
    answer = api().get("/thumbs/page/a/users", params={"among": among})
    assert (answer.status_code, answer.json()["code"]) == (400, "invalid_among")


@pytest.mark.with_redis
def test_with_redis_down_the_stored_likes_answer(api, page, alice, redis_down):
    services.like(alice, "page", "a")
    sync()
    with redis_down():
        assert names(api(), [alice.pk]) == ["alice"]
