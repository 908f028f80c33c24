"""Merging one user, or a guest, into another."""

from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest
from django.db import transaction
from django.utils import timezone

from tests.likes import assert_settled, live_count, periodic_sync, stored_count, sync
from thumbs import registry, selectors, services
from thumbs.errors import MergeUnfinished, UserNotFound
from thumbs.events import payloads
from thumbs.models import DeadLetter, EventBatch, Guest, ItemDetail, Merge, Thumb
from thumbs.ops import jobs
from thumbs.redis import slices
from thumbs.sync import merges
from thumbs.sync.loop import Loop
from thumbs.values.guests import guest_id
from users import authentication
from users.models import User


class Crash(BaseException):
    pass


def likes(user):
    return {each.id: each.liked_at for each in selectors.history(user, limit=100).results}


def like(user, *ids):
    for each in ids:
        services.like(user, "page", each)


def assert_all_with(target, source, times):
    """Assert it of the live states, and of the books after a sync."""
    for _ in range(2):
        assert (likes(target), likes(source)) == (times, {})
        for user in target, source:
            states = selectors.states(user, "page", times)
            assert {(each.liked, each.count) for each in states} == {(user is target, 1)}
        sync()
    assert jobs.compensate(dry_run=True).drifted == DeadLetter.objects.count() == 0


@pytest.mark.parametrize("shards", [1, pytest.param(3, marks=pytest.mark.with_redis)])
def test_stored_and_unsynced_likes_move_and_a_shared_one_keeps_the_earlier_time(
    page, alice, bob, settings, shards, monkeypatch
):
    settings.THUMBS_SHARDS = shards
    monkeypatch.setattr(merges, "ROWS_PER_STEP", 3)
    like(alice, "old", "hers-first", "undone")
    like(bob, "his-first", "his")
    sync()
    like(alice, "new", "his-first", "both-new")
    like(bob, "hers-first", "both-new")
    services.unlike(alice, "page", "undone")
    hers, his = likes(alice), likes(bob)
    services.merge_users(alice, bob)
    assert_all_with(bob, alice, his | hers | {"his-first": his["his-first"]})
    assert not Merge.objects.exists()
    like(alice, "later")
    periodic_sync()
    assert list(likes(alice)) == ["later"]


def test_a_models_mirror_follows(blog, alice, bob):
    services.like(alice, blog), services.like(bob, blog)
    services.merge_users(alice, bob)
    assert_settled(blog, bob)


def test_reactions_move_and_the_targets_own_stays(alice, bob, settings):
    registry.register_external("answer", reactions={"up": 1, "down": -1})
    try:
        for user, item, reaction in (alice, "a", "down"), (alice, "b", "up"), (bob, "b", "down"):
            services.like(user, "answer", item, reaction=reaction)
        services.merge_users(alice, bob)
        for each in selectors.states(bob, "answer", ["a", "b"]):
            assert (each.reaction, each.counts, each.score) == ("down", {"up": 0, "down": 1}, -1)
        assert jobs.compensate(dry_run=True).drifted == 0
    finally:
        registry.unregister("answer")


def test_events_tell_of_each_row_that_went_or_came(page, alice, bob, settings):
    like(alice, "hers", "both"), like(bob, "both")
    sync()
    settings.THUMBS_WEBHOOK_URL = "https://shop.example/hook"
    services.merge_users(alice, bob)
    events = [each for batch in EventBatch.objects.all() for each in payloads.load(batch.payload)]
    assert sorted((each.item_id, int(each.user["id"]), each.liked) for each in events) == [
        ("both", alice.pk, False),
        ("hers", alice.pk, False),
        ("hers", bob.pk, True),
    ]


@pytest.mark.with_redis
@pytest.mark.parametrize("mishap", ["crash", "wipe", "like"])
def test_a_mishap_at_any_turn_loses_and_doubles_nothing(
    page, make_user, redis, monkeypatch, mishap
):
    turn = Loop.turn
    for at in count():
        source, target, turns = make_user(), make_user(), count()
        like(source, f"a{at}", f"b{at}"), like(target, f"b{at}")
        sync()
        times = likes(target) | likes(source)

        def troubled(loop, at=at, turns=turns, source=source, target=target, times=times):
            if next(turns) == at:
                if mishap == "crash":
                    raise Crash
                if mishap == "wipe":
                    redis.flushall()
                else:
                    like(source, f"c{at}"), like(target, f"d{at}")
                    times.update(
                        {f"c{at}": likes(source)[f"c{at}"], f"d{at}": likes(target)[f"d{at}"]}
                    )
            return turn(loop)

        with monkeypatch.context() as patch, suppress(Crash, MergeUnfinished):
            patch.setattr(Loop, "turn", troubled)
            services.merge_users(source, target)
        periodic_sync()
        assert_all_with(target, source, times)
        assert not Merge.objects.exists()
        if next(turns) <= at:
            break
    assert at > 3


def test_a_merge_is_undone_with_its_transaction(page, alice, bob):
    like(alice, "a")
    with suppress(Crash), transaction.atomic():
        services.merge_users(alice, bob)
        raise Crash
    periodic_sync()
    assert (list(likes(alice)), likes(bob)) == (["a"], {})


@pytest.mark.with_redis
def test_unfinished_merges_keep_their_order_and_their_source(page, alice, bob, make_user):
    like(alice, "a")
    times, carol = likes(alice), make_user()
    with pytest.raises(MergeUnfinished):
        services.merge_users(alice, bob, budget=0)
    with pytest.raises(MergeUnfinished):
        User.objects.filter(pk=alice.pk).delete()
    services.merge_users(bob, carol)
    assert_all_with(carol, alice, times)
    alice.delete()


@pytest.mark.with_redis
def test_a_move_that_the_database_knows_nothing_of_is_ignored(page, alice, bob):
    like(alice, "a")
    sync()
    request = Merge(source=str(alice.pk), target=str(bob.pk))
    for shard, items in merges.by_shard(merges._stored(request.source)).items():
        slices.queue(shard, merges.moves.records(request, items))
    sync()
    assert (list(likes(alice)), likes(bob)) == (["a"], {})


def test_a_deleted_user_takes_part_in_no_merge(page, alice, bob):
    User.objects.filter(pk=bob.pk).delete()
    for users in (alice, bob), (bob, alice):
        with pytest.raises(UserNotFound):
            services.merge_users(*users)


def test_a_host_merges_its_users(host):
    host("old").put("/thumbs/video/1")
    for other in "old", "old", "never-seen":
        assert host().post("/external-users/new/merge", json={"from": other}).status_code == 204
    states = [host(each).get("/thumbs/video/1").json() for each in ("old", "new")]
    assert [(each["liked"], each["count"]) for each in states] == [(False, 1), (True, 1)]


def test_a_bad_merge_is_refused_and_stores_nothing(api, host, alice):
    token = "tsg_" + "x" * 43
    for body, code in (
        ({}, "invalid"),
        ([], "invalid"),
        ({"from": "a", "guest": token}, "invalid"),
        ({"from": None}, "invalid"),
        ({"guest": "x"}, "invalid"),
        ({"from": "a b"}, "invalid_user_id"),
        ({"from": "new"}, "invalid_merge"),
        ({"guest": token}, "unknown_guest"),
    ):
        answer = host().post("/external-users/new/merge", json=body)
        assert (answer.status_code, answer.json()["code"]) == (400, code)
    assert api(alice).post("/external-users/new/merge", json={"from": "a"}).status_code == 403
    assert api().post("/users/me/merge", json={"guest": token}).status_code == 401
    assert not Merge.objects.exists()
    assert not User.objects.filter(external_id="new").exists()


@pytest.mark.parametrize("by_host", [True, False])
def test_a_guest_who_signs_in_keeps_their_likes_and_loses_the_token(
    api, host, guest, alice, bob, by_host
):
    visitor, user = guest(), host("u1") if by_host else api(alice)
    caller, path = (host(), "/external-users/u1/merge") if by_host else (user, "/users/me/merge")
    visitor.put("/thumbs/page/a")
    body = {"guest": visitor.token}
    assert visitor.post("/users/me/merge", json=body).status_code == 403
    assert [caller.post(path, json=body).status_code for _ in range(2)] == [204, 204]
    assert visitor.put("/thumbs/page/b").status_code == 401
    assert api(bob).post("/users/me/merge", json=body).json()["code"] == "unknown_guest"
    state = user.get("/thumbs/page/a").json()
    assert (state["liked"], state["count"]) == (True, 1)


def test_a_guests_like_that_was_under_way_is_moved_or_refused(guest, alice):
    services.merge_guest(guest().token, alice)
    (outcome,) = services.set_many([(guest_id(Guest.objects.get().pk), "page", "a", True)])
    Merge.objects.update(last_look_at=timezone.now() - timedelta(seconds=1))
    periodic_sync()
    expected = [] if isinstance(outcome, UserNotFound) else ["a"]
    assert list(likes(alice)) == expected
    assert live_count("a", "page") == stored_count("a", "page") == len(expected)
    assert not Merge.objects.exists()


def test_a_merge_gives_no_owner_a_forbidden_like(host):
    registry.register_external("clip", self_likes=False)
    try:
        ItemDetail.objects.create(item_type="clip", item_id="own", owner="u1")
        host("u2").put("/thumbs/clip/own"), host("u2").put("/thumbs/clip/other")
        host().post("/external-users/u1/merge", json={"from": "u2"})
        assert list(Thumb.objects.values_list("item_id", flat=True)) == ["other"]
    finally:
        registry.unregister("clip")


def test_a_user_who_has_only_read_sees_the_merged_likes_on_any_process(host, guest):
    visitor, user = guest(), host("u1")
    visitor.put("/thumbs/page/a")
    assert not user.get("/thumbs/page/a").json()["liked"]
    assert user.post("/users/me/merge", json={"guest": visitor.token}).status_code == 204
    authentication.forget_claims()
    assert user.get("/thumbs/page/a").json()["liked"]
