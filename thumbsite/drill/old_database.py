"""A fault: the database goes back in time, and gives forgotten users' keys to new ones."""

import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import product

import httpx

from thumbsite.dev.waiting import wait_for
from thumbsite.drill.audit import differing, stored_likes
from thumbsite.drill.clients import Pair
from thumbsite.drill.people import name_of, number_of
from thumbsite.drill.scene import Scene
from thumbsite.drill.stack import DrillError, killed, paused

# Whether each has an account or is the host's user. Each kind's key goes to each kind.
FORGOTTEN = {1001: True, 1002: True, 1003: False, 1004: False}
HEIRS = {2001: True, 2002: False, 2003: True, 2004: False}


def restore_database(scene: Scene) -> None:
    stack, database = scene.stack, scene.stack.database
    client = scene.afterwards.enter_context(stack.client())
    blogs = iter(stack.blog_ids)  # One for each like, so that it shows whose it was.
    join = partial(_join, scene, client, blogs)

    wait_for(lambda: _keys(scene).keys() >= set(stack.people.numbers), "Some users never liked.")
    backup = database.folder / "backup"
    with killed(database):
        subprocess.run(["cp", "-a", database.data, backup], check=True)  # With its owner.
    join(FORGOTTEN)
    stack.await_sync()

    with ExitStack() as no_sync:
        with scene.mid_sync():
            no_sync.enter_context(paused(stack.worker))
            for person in FORGOTTEN:
                wait_for(partial(scene.clients.send, client, (person, next(blogs))))
            old_keys, rows = _keys(scene), stored_likes(stack)
            with killed(database):
                shutil.rmtree(database.data)
                backup.rename(database.data)
        undone = differing(rows, stored_likes(stack))
        join(HEIRS)
        if {old_keys[person] for person in FORGOTTEN}.isdisjoint(map(_keys(scene).get, HEIRS)):
            raise DrillError("No primary key was reused.")
        _call_as_forgotten(scene, client, blogs)

    stack.people.numbers += [*HEIRS, *(person for person in FORGOTTEN if not FORGOTTEN[person])]
    scene.at_risk = lambda: undone | _dead_letters(scene)


def _join(
    scene: Scene, client: httpx.Client, blogs: Iterator[int], newcomers: Mapping[int, bool]
) -> None:
    people = scene.stack.people

    def post(path: str, person: int) -> httpx.Response | None:
        login = {"username": name_of(person), "password": "a long passphrase"}
        answer = client.post(f"/api/v1/{path}", json=login, headers=people.visitor())
        return None if answer.status_code == 503 else answer.raise_for_status()

    for person, has_account in newcomers.items():
        if has_account:
            wait_for(partial(post, "users", person))
            people.tokens[person] = wait_for(partial(post, "tokens", person)).json()["token"]
        wait_for(
            partial(scene.clients.send, client, (person, next(blogs))),
            f"Person {person} cannot like.",
        )


def _call_as_forgotten(scene: Scene, client: httpx.Client, blogs: Iterator[int]) -> None:
    """Redis still vouches for their credentials. They may be refused, but are nobody else."""
    for person, _ in product(FORGOTTEN, range(2)):
        scene.clients.send(client, (person, next(blogs)), may_be_refused=FORGOTTEN[person])
        profile = client.get("/api/v1/users/me", headers=scene.stack.login(person))
        if profile.is_success and number_of(profile.json()["username"]) != person:
            scene.failures.append(
                f"Person {person} got the profile of {profile.json()['username']}"
            )


def _keys(scene: Scene) -> dict[int, int]:
    rows = scene.stack.query("SELECT username, id FROM users_user")
    return {number_of(username): key for username, key in rows}


def _dead_letters(scene: Scene) -> set[Pair]:
    """Give the forgotten users' likes that a dead letter accounts for."""
    records = scene.stack.query("SELECT record FROM thumbs_deadletter WHERE kind = 'change'")
    blogs = {int(blog) for (record,) in records for blog in re.findall(r"blog:(\d+)", record)}
    return set(product(FORGOTTEN, blogs))
