"""Types with reactions: one per user and item, with exact counts and a score."""

from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from functools import partial

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ImproperlyConfigured
from django.db import connections
from django.db.models import TextChoices
from rest_framework import serializers

from blogs.models import Blog
from tests.likes import sync
from thumbs import registry, selectors, services
from thumbs.api.mixins import ReactionsMixin
from thumbs.cache.local import local_counts
from thumbs.errors import UnknownReaction
from thumbs.events import payloads
from thumbs.models import Compensation, DailyCount, EventBatch, ReactionCount, Thumb, ThumbCount
from thumbs.ops import jobs
from thumbs.redis.keys import shard_of
from thumbs.signals import Event, thumb_changed
from thumbs.sync import runs
from thumbs.values.items import Item
from thumbs.values.records import Record
from thumbs.values.weights import parse_reactions
from users import service_keys

VOTES = {"up": 1, "down": -1}
FACES = ["like", "love", "laugh"]


@pytest.fixture
def give():
    """Register the type `post` anew with these reactions, as a new release of a project would."""
    registry.register(Blog, "post")

    def register(reactions):
        registry.unregister("post")
        registry.register(Blog, "post", likers=True, rankings=True, reactions=reactions)

    yield register
    registry.unregister("post")


@pytest.fixture(params=["unsynced", "synced", "cold"])
def settle(request, redis):
    def step():
        if request.param != "unsynced":
            sync()
        if request.param == "cold":
            redis.flushall()

    return step


def react(user, blog, reaction=None):
    return services.like(user, "post", blog.pk, reaction=reaction)


def seen(blog, user=None):
    local_counts.clear()
    state = selectors.state(user or AnonymousUser(), "post", blog.pk)
    return state.reaction, state.count, state.counts, state.score


def stored(blog):
    sync()
    row = ThumbCount.objects.get(item_type="post", item_id=blog.pk)
    days = DailyCount.objects.filter(item_type="post", item_id=blog.pk)
    assert sum(day.score for day in days) == row.score
    others = ReactionCount.objects.filter(item_id=blog.pk, count__gt=0)
    return row.count, dict(others.values_list("reaction", "count")), row.score


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (2, 1, 0)])
def test_names_that_are_parts_of_each_other_count_apart(give, make_user, blog, order):
    names = ["+1", "1", "11"]
    give(["like", *names])
    users, counts = [make_user() for _ in names], dict.fromkeys(["like", *names], 0)
    for user, name in zip(users, names, strict=True):
        counts[name] += 1
        assert react(user, blog, name).counts == counts
    for n in order:
        counts[names[n]] -= 1
        assert services.unlike(users[n], "post", blog.pk).counts == counts
    assert seen(blog) == (None, 0, counts, 0)


def test_changing_a_vote_moves_the_score_by_two_and_the_count_once(
    give, settle, blog, alice, make_user
):
    give(VOTES)
    services.set_many([(str(make_user().pk), "post", blog.pk, True) for _ in range(8)])
    for vote, score in [("up", 9), ("down", 7), ("up", 9), ("down", 7)]:
        settle()
        outcome = react(alice, blog, vote)
        assert (outcome.changed, outcome.count, outcome.score) == (True, 9, score)
        settle()
        assert not react(alice, blog, vote).changed
    assert seen(blog, alice) == ("down", 9, {"up": 8, "down": 1}, 7)
    assert stored(blog) == (9, {"down": 1}, 7)

    assert services.unlike(alice, "post", blog.pk).reaction is None
    settle()
    assert seen(blog, alice) == (None, 8, {"up": 8, "down": 0}, 8)
    assert stored(blog) == (8, {}, 8)


@pytest.mark.on_both_servers
def test_the_api_sets_and_shows_reactions(give, api, blog, alice):
    give(FACES)
    client, path = api(alice), f"/thumbs/post/{blog.pk}"
    state = {"type": "post", "id": str(blog.pk), "liked": True, "count": 1, "live": True}
    state |= {"reaction": "love", "counts": {"like": 0, "love": 1, "laugh": 0}, "score": 1}
    assert client.put(path, json={"reaction": "love"}).json() == state | {"changed": True}
    assert client.get(path).json() == state
    assert client.get(f"/thumbs/post?ids={blog.pk}").json() == {"results": [state]}
    assert api().get(path).json() == state | {"liked": False, "reaction": None}

    assert client.put(path).json()["reaction"] == "like"
    assert client.put(path, content='{"reaction": "love"}').json()["reaction"] == "love"
    change = {"id": blog.pk, "liked": True, "reaction": "laugh"}
    assert client.put("/thumbs/post", json=change).json()["counts"]["laugh"] == 1
    assert client.delete(path).json()["counts"] == dict.fromkeys(FACES, 0)


@pytest.mark.on_both_servers
@pytest.mark.parametrize(
    ("name", "body", "code"),
    [
        ("post", '{"reaction": "cry"}', "unknown_reaction"),
        ("post", '{"reaction": ""}', "unknown_reaction"),
        ("bookmark", '{"reaction": "like"}', "unknown_reaction"),
        ("post", '{"reaction": ["love"]}', "invalid"),
        ("post", '{"reactoin": "love"}', "invalid"),
        ("post", '"love"', "invalid"),
        ("post", "reaction=love", "parse_error"),
    ],
)
def test_a_bad_reaction_stores_nothing(give, api, blog, alice, name, body, code):
    give(FACES)
    answer = api(alice).put(f"/thumbs/{name}/{blog.pk}", content=body)
    assert (answer.status_code, answer.json()["code"]) == (400, code)
    sync()
    assert not Thumb.objects.exists()


def test_a_batch_takes_reactions_in_order(give, api, blog):
    give(FACES)
    one = {"user": "u1", "type": "post", "id": blog.pk, "liked": True}
    operations = [one | {"reaction": name} for name in ("love", "cry", "laugh", "laugh", 7)]
    operations += [one | {"user": "u2", "reaction": "love"}, one | {"user": "u2"}]
    client = api(Authorization=f"Bearer {service_keys.create('host')[0]}")
    results = client.post("/thumbs", json={"operations": operations}).json()["results"]
    assert [each.get("error") or (each["reaction"], each["changed"]) for each in results] == [
        ("love", True),
        "unknown_reaction",
        ("laugh", True),
        ("laugh", False),
        "invalid_operation",
        ("love", True),
        ("like", True),
    ]
    assert results[-1]["counts"] == {"like": 1, "love": 0, "laugh": 1}
    assert stored(blog) == (2, {"laugh": 1}, 2)


def test_a_user_who_sends_several_at_once_holds_one(give, blog, alice):
    give(FACES)
    react(alice, blog)

    def send(name):
        try:
            return react(alice, blog, name).counts
        finally:
            connections.close_all()

    with ThreadPoolExecutor(6) as pool:
        assert {sum(counts.values()) for counts in pool.map(send, FACES * 8)} == {1}
    held, count, counts, _ = seen(blog, alice)
    assert (count, counts) == (1, dict.fromkeys(FACES, 0) | {held: 1})
    sync()
    assert (Thumb.objects.get().reaction or "like") == held


def test_old_likes_stay_what_was_first_whatever_becomes_of_the_list(
    give, settle, blog, alice, bob, make_user
):
    react(alice, blog)
    sync()
    react(bob, blog)
    give(FACES)
    assert seen(blog, bob) == ("like", 2, {"like": 2, "love": 0, "laugh": 0}, 2)
    react(carol := make_user(), blog, "laugh")
    settle()

    give(["love", "like"])
    assert react(make_user(), blog).reaction == "love"
    settle()
    assert seen(blog, alice) == ("like", 4, {"love": 1, "like": 2, "laugh": 1}, 4)
    assert seen(blog, carol)[0] == "laugh"
    with pytest.raises(UnknownReaction):
        react(alice, blog, "laugh")
    assert services.unlike(carol, "post", blog.pk).counts == {"love": 1, "like": 2}

    give(["love"])
    settle()
    assert services.unlike(bob, "post", blog.pk).counts == {"love": 1, "like": 1}
    give([])
    assert not services.unlike(carol, "post", blog.pk).changed
    assert stored(blog) == (2, {"love": 1}, 2)


def test_a_worker_that_lacks_the_type_stores_names_and_weights(give, blog, alice):
    give(VOTES)
    react(alice, blog, "down")
    give([])
    assert stored(blog) == (1, {"down": 1}, -1)


@pytest.mark.parametrize("before", [[], {"up": 1, "down": -1}])
def test_new_weights_reach_the_stored_scores(give, blog, alice, bob, before):
    give(before)
    react(alice, blog)
    react(bob, blog, "down" if before else None)
    sync()
    give({"up": 5, "down": -2})
    score = 3 if before else 10
    assert seen(blog)[3] == score
    jobs.catch_up(budget=1)
    jobs.compensate_if_requested()
    assert stored(blog)[2] == score
    jobs.catch_up(budget=1)
    assert not Compensation.objects.filter(waiting=True).exists()


def test_a_change_is_one_event_with_both_reactions(give, blog, alice):
    def listen(**_):
        pass

    give(VOTES)
    thumb_changed.connect(listen, Event)
    for vote in ("up", "down", "down"):
        react(alice, blog, vote)
        sync()
    services.unlike(alice, "post", blog.pk)
    sync()
    services.like(alice, "bookmark", blog.pk)
    sync()
    *votes, plain = EventBatch.objects.order_by("pk").values_list("payload", flat=True)
    assert [(e.type, e.reaction, e.previous) for p in votes for e in payloads.load(p)] == [
        ("thumb.liked", "up", None),
        ("thumb.liked", "down", "up"),
        ("thumb.unliked", None, "down"),
    ]
    assert "reaction" not in plain


def test_lists_show_and_filter_by_reaction(give, settle, api, blog, make_user):
    give(FACES)
    users = [make_user() for _ in range(9)]
    for user, name in zip(users, FACES * 3, strict=True):
        react(user, blog, name)
    sync()
    held = dict(zip(users, FACES * 3, strict=True))
    for user, name in zip(users, ["love", "like", "love"], strict=False):
        held[user] = react(user, blog, name).reaction
    settle()

    def listed(**query):
        rows, url = [], f"/thumbs/post/{blog.pk}/users"
        page = api().get(url, params={"limit": 2, **query}).json()
        while page["next"]:
            rows += page["results"]
            page = api().get(page["next"]).json()
        return sorted((int(row["user"]["id"]), row["reaction"]) for row in rows + page["results"])

    assert listed() == [(user.pk, name) for user, name in held.items()]
    for face in FACES:
        assert listed(reaction=face) == [(u.pk, name) for u, name in held.items() if name == face]
    assert api().get(f"/thumbs/post/{blog.pk}/users?reaction=cry").status_code == 400
    for user in users[:4]:
        (row,) = api(user).get("/users/me/thumbs").json()["results"]
        assert row["reaction"] == held[user]


def test_deleting_a_user_takes_their_vote_away(give, blog, alice, bob):
    give(VOTES)
    react(alice, blog, "down")
    react(bob, blog, "down")
    sync()
    alice.delete()
    assert stored(blog) == (1, {"down": 1}, -1)
    assert seen(blog) == (None, 1, {"up": 0, "down": 1}, -1)


def test_an_imported_reaction_reaches_a_warm_cache(give, blog, alice, bob):
    give(VOTES)
    react(bob, blog, "up")
    seen(blog, alice)
    item = Item.of("post", blog.pk)
    runs.store(
        shard_of(item), [Record.imported(item, str(u.pk), 10**12, "down") for u in (alice, bob)]
    )
    assert seen(blog, alice) == ("down", 2, {"up": 1, "down": 1}, 0)
    assert seen(blog, bob)[0] == "up"


DRIFTS = {
    "score": lambda redis, item: ThumbCount.objects.update(score=9),
    "day": lambda redis, item: DailyCount.objects.update(score=9),
    "count": lambda redis, item: ReactionCount.objects.update(count=9),
    "name": lambda redis, item: ReactionCount.objects.update(reaction="laugh"),
    "lost": lambda redis, item: ReactionCount.objects.all().delete(),
    "live": lambda redis, item: redis.set(shard_of(item).count + item, '2{"laugh":1}'),
}


@pytest.mark.parametrize(
    "drift", [*list(DRIFTS)[:-1], pytest.param("live", marks=pytest.mark.with_redis)]
)
def test_compensation_repairs_reactions(give, redis, blog, alice, bob, drift):
    give(FACES)
    react(alice, blog, "love")
    react(bob, blog)
    sync()
    assert jobs.compensate().drifted == 0
    DRIFTS[drift](redis, Item.of("post", blog.pk))
    assert jobs.compensate().drifted == 1
    assert stored(blog) == (2, {"love": 1}, 2)
    assert seen(blog, alice) == ("love", 2, {"like": 1, "love": 1, "laugh": 0}, 2)


def test_a_dry_run_sees_no_drift_in_unsynced_changes(give, blog, alice):
    give(FACES)
    react(alice, blog, "love")
    sync()
    react(alice, blog, "laugh")
    assert jobs.compensate(dry_run=True).drifted == 0


def test_the_serializer_mixin_shows_reactions(give, rf, blog, alice):
    class Post(ReactionsMixin, serializers.ModelSerializer):
        thumb_type = "post"

        class Meta:
            model = Blog
            fields = ["reaction", "reaction_counts", "thumb_score"]

    give(VOTES)
    react(alice, blog, "down")
    request = rf.get("/")
    request.user = alice
    assert Post([blog], many=True, context={"request": request}).data == [
        {"reaction": "down", "reaction_counts": {"up": 0, "down": 1}, "thumb_score": -1}
    ]
    assert Post(blog).data["reaction"] is None


def test_the_setting_is_read_as_written():
    assert parse_reactions("post=like|love, answer=up|down:-1,") == {
        "post": {"like": 1, "love": 1},
        "answer": VOTES,
    }


@pytest.mark.parametrize(
    "text",
    [
        "post",
        "post=a|a",
        "post=a:x",
        "post=A",
        "a=b,a=c",
        "a=b:1001",
        "a=" + "|".join("abcdefghijklmnopq"),
    ],
)
def test_a_bad_setting_is_refused(text):
    with pytest.raises(ImproperlyConfigured):
        parse_reactions(text)


@pytest.mark.on_both_servers
@pytest.mark.parametrize("kind", [TextChoices, partial(Enum, type=str)])
def test_names_may_be_members_of_an_enum(give, api, alice, blog, kind):
    votes = kind("Vote", {"UP": "up", "DOWN": "down"})
    give({votes.UP: 1, votes.DOWN: -1})
    for name in ("up", "down"):
        answer = api(alice).put(f"/thumbs/post/{blog.pk}", json={"reaction": name}).json()
    assert answer["counts"] == {"up": 0, "down": 1}
    assert jobs.compensate().drifted == 0
    assert ThumbCount.objects.get().score == -1
