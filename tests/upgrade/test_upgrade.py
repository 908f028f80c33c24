"""What a release stored opens whole. story.py tells how the data came about.

Only commands and HTTP are used, so that these tests outlast any change inside.
"""

import json
import time
from collections import Counter
from contextlib import contextmanager

import httpx
import jwt
import pytest

from tests.upgrade.installation import DATA, SETTINGS, Installation
from thumbsite.dev.waiting import wait_for

DATA_SETS = sorted(DATA.glob("*/*"))
ACCOUNTS = ("alice", "bob")
HOST_USERS = ("u1", "U1", "u2")
LIKERS = {
    "blog/1": {"alice", "bob"},
    "blog/2": {"bob"},
    "blog/3": {"alice", "bob"},
    "comment/1": {"bob"},
    "bookmark/1": {"alice"},
    "bookmark/2": {"bob"},
    "bookmark/3": {"bob"},
    "video/intro": {"U1", "u2"},
    "video/outro": {"u1", "U1", "u2"},
    "video/007": {"U1"},
    "video/7": {"u2"},
    "video/rejected": set(),
}
WORK = ("pending", "pending_deletions", "waiting_events")
IMPORTED = "bookmark/3"  # An import shows once it is stored.
OF_DELETED_USERS = Counter(["blog/2", "blog/3", "video/outro", "video/7"])  # They count until then.


class Upgraded(Installation):
    def __init__(self, folder, data):
        super().__init__(folder, data.name)
        self.data = data
        self.credentials = json.loads((data / "credentials.json").read_text())
        self.client = httpx.Client(base_url=f"{self.web.url}/api/v1", timeout=30, trust_env=False)

    def bearer(self, name):
        return {"Authorization": f"Bearer {self.credentials[name]}"}

    def login(self, user):
        return self.bearer(user) if user in ACCOUNTS else self.bearer("key") | {"Thumbs-User": user}

    def get(self, path, headers):
        return self.client.get(path, headers=headers).raise_for_status().json()

    def status(self):
        return json.loads(self.manage("thumb_status", "--json"))

    def states(self, items):
        """Give each item's likers and count, as the users are told."""
        found = {}
        for item in items:
            users = ACCOUNTS + HOST_USERS
            states = {user: self.get(f"/thumbs/{item}", self.login(user)) for user in users}
            assert all(state["live"] for state in states.values())
            (count,) = {state["count"] for state in states.values()}
            found[item] = ({user for user in users if states[user]["liked"]}, count)
        return found


@contextmanager
def upgraded(folder, data):
    with Upgraded(folder, data).stores() as site, site.client:
        site.load(data)
        site.manage("migrate")
        site.web.start()
        yield site


def name_of(data):
    return str(data.relative_to(DATA))


@pytest.fixture(autouse=True)
def redis():
    """These tests have stores of their own."""


@pytest.fixture(scope="module", params=DATA_SETS, ids=name_of)
def unsynced(request, tmp_path_factory):
    with upgraded(tmp_path_factory.mktemp("unsynced"), request.param) as site:
        yield site


@pytest.fixture(scope="module", params=DATA_SETS, ids=name_of)
def synced(request, tmp_path_factory):
    with upgraded(tmp_path_factory.mktemp("synced"), request.param) as site:
        site.manage("sync_thumbs")
        yield site


def test_live_states_are_right_before_any_sync(unsynced):
    items = LIKERS.keys() - {IMPORTED}

    assert unsynced.states(items) == {
        item: (LIKERS[item], len(LIKERS[item]) + OF_DELETED_USERS[item]) for item in items
    }


def test_deleted_items_stay_deleted_before_any_sync(unsynced):
    for user, item in (("bob", "blog/4"), ("u2", "video/old")):
        answer = unsynced.client.put(f"/thumbs/{item}", headers=unsynced.login(user))
        assert answer.json()["code"] == "item_not_found"


def test_the_status_shows_the_work_that_waits(unsynced):
    status = unsynced.status()

    assert all(status[work] for work in WORK)


def test_tokens_sessions_and_passwords_name_the_same_people(unsynced):
    login = {"username": "bob", "password": unsynced.credentials["password"]}
    fresh = unsynced.client.post("/tokens", json=login).json()["token"]
    callers = [
        unsynced.bearer("alice"),
        {"Cookie": f"sessionid={unsynced.credentials['session']}"},
        unsynced.bearer("unused"),
        {"Authorization": f"Bearer {fresh}"},
    ]

    names = [unsynced.get("/users/me", headers)["username"] for headers in callers]

    assert names == ["alice", "alice", "bob", "bob"]


def test_a_jwt_names_the_same_host_user(unsynced):
    claims = {"sub": "U1", "aud": "thumbsite", "exp": int(time.time()) + 900}
    headers = {"Authorization": f"Bearer {jwt.encode(claims, SETTINGS['JWT_SECRET'])}"}

    likes = unsynced.get("/users/me/thumbs", headers)["results"]

    assert [like["id"] for like in likes] == ["007", "outro", "intro"]


@pytest.mark.parametrize("name", ["revoked", "revoked_key", "carol"])
def test_a_withdrawn_credential_stays_withdrawn(unsynced, name):
    assert unsynced.client.put("/thumbs/blog/1", headers=unsynced.bearer(name)).status_code == 401


def test_every_like_is_stored_with_its_time(synced):
    export = synced.manage("export_thumbs", "--stored-only")

    rows, reactions = zip(*(line.rsplit(",", 1) for line in export.splitlines()), strict=True)
    assert list(rows) == (synced.data / "export.csv").read_text().splitlines()
    assert reactions == ("reaction", *("like" if ",blog," in row else "" for row in rows[1:]))


def test_every_count_is_exact(synced):
    assert synced.states(LIKERS) == {item: (users, len(users)) for item, users in LIKERS.items()}
    ranking = synced.get("/rankings/video?period=all", synced.bearer("key"))["results"]
    counts = [(each["id"], each["count"]) for each in ranking]
    assert counts == [("outro", 3), ("intro", 2), ("007", 1), ("7", 1)]
    assert "left as they are: 0." in synced.manage("compensate_thumbs", "--dry-run")


def test_deletions_finish_and_nothing_is_rebuilt(synced):
    status = synced.status()

    assert [status[work] for work in WORK] == [0] * 3
    assert status["last_rebuild"] is None
    assert synced.states(["video/old"]) == {"video/old": (set(), 0)}


def test_dead_letters_are_kept_and_none_is_added(synced):
    assert synced.status()["dead_letters"] == dead_letters_in(synced.data) > 1


def test_each_event_is_delivered_once(synced):
    synced.manage("sync_thumbs")
    expected = list(map(json.loads, (synced.data / "events.jsonl").read_text().splitlines()))
    dump = (synced.data / "mysql.sql").read_text()
    queued = [event for event in expected if event["id"] in dump]
    delivered = {event["id"]: event for event in synced.hook.events}

    assert len(delivered) == len(synced.hook.events)
    assert by_pair(synced.hook.events) == by_pair(expected)
    assert queued
    for event in queued:
        assert delivered[event["id"]].items() >= event.items()


@pytest.mark.parametrize("data", DATA_SETS, ids=name_of)
def test_the_worker_and_beat_store_new_changes_on_top_of_those_that_waited(tmp_path, data):
    with upgraded(tmp_path, data) as site:
        for method, user, item in (
            ("DELETE", "bob", "blog/1"),  # Stored, taken back in the sealed slice, redone since.
            ("DELETE", "u2", "video/intro"),
            ("PUT", "alice", "blog/2"),
            ("PUT", "erased", "video/007"),
        ):
            answer = site.client.request(method, f"/thumbs/{item}", headers=site.login(user))
            assert answer.json()["changed"]
        site.worker.start()
        site.beat.start()
        wait_for(lambda: not any(map(site.status().get, WORK)), pause=1)

        before = likes_in((data / "export.csv").read_text())
        after = likes_in(site.manage("export_thumbs", "--stored-only"))
        assert {like[1:] for like in before - after} == {("blog", "1"), ("video", "intro")}
        assert {like[1:] for like in after - before} == {("blog", "2"), ("video", "007")}
        assert site.states(["blog/1", "blog/2", "video/intro"]) == {
            "blog/1": ({"alice"}, 1),
            "blog/2": ({"alice", "bob"}, 2),
            "video/intro": ({"U1"}, 1),
        }


def likes_in(export):
    return {tuple(line.split(",")[:3]) for line in export.splitlines()}


def dead_letters_in(data):
    insert = (data / "mysql.sql").read_text().partition("INSERT INTO `thumbs_deadletter`")[2]
    return insert.partition(";\n")[0].count("\n")


def by_pair(events):
    """Give what happened to each user and item, in order."""
    found = {}
    for event in events:
        pair = (event["item_type"], event["item_id"], event["user"]["id"])
        found.setdefault(pair, []).append(event["type"])
    return found
