"""The fault drill passes, and would notice if it should not."""

import os
import subprocess

import pytest

from thumbsite.dev.app import MANAGE
from thumbsite.dev.home import STORE_VARIABLES
from thumbsite.dev.waiting import wait_for
from thumbsite.drill.audit import stored_likes
from thumbsite.drill.clients import Clients
from thumbsite.drill.faults import FAULTS, Fault
from thumbsite.drill.rounds import play
from thumbsite.drill.stack import Stack

USER = "SELECT id FROM users_user WHERE username = %s OR external_id = %s"
ROW = f"user_id = ({USER}) AND item_id = %s"


def a_like_of(scene):
    return next(
        write.pair for write in scene.clients.ledger if write.acknowledged and write.reaction
    )


def test_the_short_drill_passes_with_no_stores_configured(database):
    env = {name: value for name, value in os.environ.items() if name not in STORE_VARIABLES}
    result = subprocess.run(
        [*MANAGE, "drill", "--short", f"--database={database}"],
        env=env,
        capture_output=True,
        text=True,
        check=False,
    )

    assert result.returncode == 0, result.stdout + result.stderr
    rows = [line.strip("| ").split(" | ") for line in result.stdout.splitlines()[2:]]
    assert [row[0] for row in rows] == [
        fault.name for fault in FAULTS if fault.short and fault.database in {None, database}
    ]
    for name, acknowledged, _, lost, doubled, *_ in rows:
        assert acknowledged != "0"
        assert doubled == "0"
        assert lost == "0" or not name.startswith("kill")


@pytest.fixture(scope="module")
def stack(tmp_path_factory, database):
    stack = Stack(tmp_path_factory.mktemp("drill"), database=database)
    with stack.running():
        stack.sync_every(1)
        yield stack


def test_a_stored_like_that_goes_missing_is_not_excused_by_a_wipe(stack):
    def lose_one(scene):
        user, blog = a_like_of(scene)
        stack.await_sync()
        with scene.destroying():
            stack.query(f"DELETE FROM thumbs_thumb WHERE {ROW}", *[f"reader{user}"] * 2, str(blog))

    result = play(stack, Fault("planted", lose_one))
    stack.manage("compensate_thumbs")
    stack.manage("rebuild_thumbs")

    assert result.lost == 1
    assert "1 lost against the guarantees" in result.failures


def test_a_change_of_reaction_that_is_undone_is_found(stack):
    def undo_one(scene):
        def changes():
            return [
                w for w in scene.clients.ledger if w.acknowledged and w.reaction and w.pair in old
            ]

        user, blog = pair = wait_for(changes)[0].pair
        stack.await_sync()
        name = "" if old[pair] == "like" else old[pair]
        undo = f"UPDATE thumbs_thumb SET reaction = %s WHERE {ROW}"
        stack.query(undo, name, *[f"reader{user}"] * 2, str(blog))

    play(stack, Fault("none", lambda _: None))
    old = stored_likes(stack)
    result = play(stack, Fault("planted", undo_one))
    stack.manage("compensate_thumbs")
    stack.manage("rebuild_thumbs")

    assert "1 lost against the guarantees" in result.failures


def test_a_like_that_counts_twice_is_found(stack):
    def double_one(scene):
        stack.await_sync()
        ((first,),) = stack.query("SELECT MIN(item_id) FROM thumbs_thumbcount")
        stack.query("UPDATE thumbs_thumbcount SET count = count + 1 WHERE item_id = %s", first)

    result = play(stack, Fault("planted", double_one))
    stack.manage("compensate_thumbs")

    assert (result.lost, result.doubled, result.failures) == (0, 1, ["1 doubled"])


def test_a_like_with_another_time_and_one_that_nobody_made_are_found(stack):
    def tamper(scene):
        user, blog = a_like_of(scene)
        stack.await_sync()
        earlier = "UPDATE thumbs_thumb SET liked_at = liked_at - INTERVAL '1' HOUR"
        stack.query(f"{earlier} WHERE {ROW}", *[f"reader{user}"] * 2, str(blog))
        with stack.client() as client:
            path = f"/api/v1/thumbs/blog/{stack.unliked_blog}"
            client.put(path, headers=stack.login(2)).raise_for_status()

    result = play(stack, Fault("planted", tamper))

    assert "1 likes belong to people who never made them" in result.failures
    assert "1 likes have a wrong time" in result.failures


def test_refused_and_limited_calls_go_beside_the_good_ones(stack):
    clients = Clients(stack, stored_likes(stack))
    with clients.writing():
        wait_for(lambda: clients.refusals.keys() >= {401, 404, 429} and clients.streak_since(0))

    assert clients.wrong_answers == []
