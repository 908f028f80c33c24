"""Reactions pass through an import and an export."""

from contextlib import suppress

import pytest
from django.contrib.auth.models import AnonymousUser

from tests.transfer import TIME, csv_of, run, run_import
from thumbs import registry, selectors, services
from thumbs.cache.local import local_counts
from thumbs.models import (
    DailyCount,
    ReactionCount,
    SharedSetting,
    SyncCursor,
    Thumb,
    ThumbCount,
)
from thumbs.ops import jobs

HEADER = "user,type,id,liked_at,reaction\n"


@pytest.fixture
def give():
    """Register the type `post` anew with these reactions."""

    def register(reactions):
        with suppress(KeyError):
            registry.unregister("post")
        registry.register_external("post", reactions=reactions)

    yield register
    registry.unregister("post")


def counts():
    local_counts.clear()
    state = selectors.state(AnonymousUser(), "post", "a")
    return {name: count for name, count in state.counts.items() if count}


def test_a_row_has_its_reaction_or_is_a_plain_like_and_an_unknown_one_is_bad(tmp_path, give, blog):
    give(["like", "love"])
    cells = ["post,a,love", "post,a,like", "post,a,", "post,a,laugh", f"blog,{blog.pk},love"]
    rows = "".join(f"{TIME},ext:{n},{each}\n" for n, each in enumerate(cells))
    result = run_import(tmp_path, "liked_at,user,type,id,reaction\n" + rows)
    assert counts() == {"like": 2, "love": 1}
    unknown, plain = result.err.splitlines()
    assert unknown.startswith(
        "line 5: reaction 'laugh': The reactions of this type are: like, love"
    )
    assert plain == "line 6: reaction 'love': This type has no reactions, only likes."


def test_the_votes_of_django_vote(tmp_path, give, alice, bob, make_user):
    give({"up": 1, "down": -1})
    votes = {alice: 0, bob: 1, make_user(): 1}
    text = "id\tuser_id\tobject_id\taction\tcreate_at\tcontent_type_id\n" + "".join(
        f"1\t{user.pk}\ta\t{action}\t2024-03-15 09:30:05.250000\t9\n"
        for user, action in votes.items()
    )
    options = "--columns user=user_id,id=object_id,liked_at=create_at,reaction=action"
    options += " --reactions 0=up,1=down --type post --timezone UTC"
    assert not run_import(tmp_path, text, *options.split()).failed
    state = selectors.state(bob, "post", "a")
    assert (state.reaction, state.counts, state.score) == ("down", {"up": 1, "down": 2}, -1)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_even_a_dropped_reaction_reaches_a_new_database(tmp_path, give, make_user, redis, form):
    names = ["like", "love", "+1", "-1", "wow"]
    give(names)
    users = {name: make_user() for name in names}
    for name, user in users.items():
        services.like(user, "post", "a", reaction=name)
    give(["love", "+1"])
    exported = run("export_thumbs", "--format", form).out
    assert form == "jsonl" or (exported.startswith(HEADER) and ",+1" not in exported)

    for model in (Thumb, ThumbCount, ReactionCount, DailyCount, SyncCursor):
        model.objects.all().delete()
    SharedSetting.objects.filter(name__contains=".post").delete()
    redis.flushall()
    give(["love", "+1"])
    assert run_import(tmp_path, exported).err == ""
    assert counts() == dict.fromkeys(names, 1)
    assert [selectors.state(user, "post", "a").reaction for user in users.values()] == names
    assert run("export_thumbs", "--format", form).out == exported
    assert jobs.compensate().drifted == 0


def test_a_type_that_gave_up_reactions_still_exports_them(tmp_path, give, alice):
    give(["like", "love"])
    run_import(tmp_path, f"{HEADER}{alice.pk},post,a,{TIME},love\n")
    give([])
    assert run("export_thumbs").out == f"{HEADER}{alice.pk},post,a,{TIME},'love\n"
    services.unlike(alice, "post", "a")
    assert run("export_thumbs").out == csv_of()
