"""Random schedules of likes, sync steps and faults, compared with a plain dict.

The schedules are the same on every run. `MODEL_EXAMPLES=1000` tries that many new ones instead.
"""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase
from hypothesis import settings as search
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from blogs.models import Blog
from tests.faults.interrupts import Killed, before, die, intercepted, name_of, shrink, snapshot
from tests.likes import sync
from thumbs import models, registry, services
from thumbs.access.admission import admit
from thumbs.access.callers import Caller
from thumbs.access.credentials import Claim, Ticket
from thumbs.access.limits import on_writes
from thumbs.access.tickets import Standing
from thumbs.cache import trips
from thumbs.cache.reading import Read
from thumbs.cache.writing import Write
from thumbs.errors import NotFound, RateLimited, Rebuilding
from thumbs.redis import slices
from thumbs.redis.client.connection import send_many
from thumbs.redis.keys import shard_of, shards
from thumbs.registry import get_type
from thumbs.sync import runs
from thumbs.sync.compensate import Compensator
from thumbs.sync.loop import Loop
from thumbs.values.items import Item
from thumbs.values.people import Person
from thumbs.values.records import FIRST_STAMP, Record
from users.models import User

EXAMPLES = int(os.environ.get("MODEL_EXAMPLES", "0"))
EXTERNAL = Item("clip:a")  # The one item whose id is used again after a deletion.
AUTHOR = 1000

users, items, anything = st.integers(0, 2), st.integers(0, 3), st.integers(0, 11)
WEIGHTS = {"like": 1, "love": 3, "down": -1}
choices = st.sampled_from(list(WEIGHTS))
writes = st.tuples(items, users, st.just(False) | choices)
REFUSALS = {"forged": PermissionError, "revoked": PermissionError, "limited": RateLimited}
callers = st.sampled_from(["good", "hinted", "cold", *REFUSALS])


def pair_of(call):
    return call[0][:2]


class Likes(RuleBasedStateMachine):
    """`liked` has the reaction of each (item, user) pair. Faults blur it until the next full sync.

    `doubtful` has the pairs that a fault may have taken either way. Even their rows may only move
    forward through `asked`, the changes that were acknowledged and are not known to be stored.
    """

    def __init__(self, redis):
        super().__init__()
        self.redis = redis
        redis.flushall()
        for model in (
            models.Thumb,
            models.ThumbCount,
            models.DailyCount,
            models.ReactionCount,
            models.SyncCursor,
            models.Unlike,
        ):
            model.objects.all().delete()
        for model in (Blog, User, models.Deletion):
            model.objects.all()._raw_delete("default")  # Without the signals.
        User.objects.create(pk=AUTHOR, username="author")
        self.ids = count(1)
        self.users = [self.new_user() for _ in range(3)]
        self.items = [*(self.new_blog() for _ in range(3)), EXTERNAL]

        self.liked, self.rows = {}, {}
        self.asked = defaultdict(list)
        self.doubtful, self.changed, self.deleted = set(), set(), set()
        self.blurred = False
        self.loops, self.snapshots, self.late = {}, [], []

    def new_user(self):
        pk = next(self.ids)
        return str(User.objects.create(pk=pk, username=f"user{pk}").pk)

    def new_blog(self):
        return Item.of("blog", Blog.objects.create(pk=next(self.ids), author_id=AUTHOR).pk)

    def pairs(self):
        return {(item, user) for item in self.items for user in self.users}

    def check_counts(self, item, state, *, exact):
        assert min(state.counts.values()) >= 0
        if exact:
            held = Counter(name for (each, _), name in self.liked.items() if each == item)
            assert (state.count, +Counter(state.counts)) == (held.total(), held)

    # Requests

    @initialize(stored=st.lists(writes, max_size=12), pending=st.lists(writes, max_size=8))
    def begin(self, stored, pending):
        if stored:
            self.batch(stored)
            self.take_snapshot()
            self.settle()
        self.batch(pending)
        self.take_snapshot()

    @rule(item=items, user=users, reaction=choices)
    def like(self, item, user, reaction):
        self.batch([(item, user, reaction)])

    @rule(item=items, user=users)
    def unlike(self, item, user):
        self.batch([(item, user, False)])

    @rule(batch=st.lists(writes, min_size=2, max_size=8))
    def batch(self, batch):
        closed = {shard for shard in shards() if self.redis.hexists(shard.meta, "closed")}
        wanted = [(self.items[item], self.users[user], liked) for item, user, liked in batch]
        if refused := [each for each in wanted if shard_of(each[0]) in closed]:
            with pytest.raises(Rebuilding):
                send_batch(refused)
        wanted = [each for each in wanted if each not in refused]
        for (item, user, liked), result in zip(wanted, send_batch(wanted), strict=True):
            if item in self.deleted:
                self.asked[item, user] += [liked, False]
            else:
                self.acknowledged((item, user), liked, result)

    @rule(
        calls=st.lists(st.tuples(writes, callers), min_size=2, max_size=8, unique_by=pair_of),
        reader=users,
        turns=st.integers(0, 2),
    )
    def merged(self, calls, reader, turns):
        """Do as the front does: one warm try for all, and then the cold work for those left."""
        sent = []
        for (item, user, liked), kind in calls:
            pair = self.items[item], self.users[user]
            shard = shard_of(pair[0])
            if pair[0] not in self.deleted and not self.redis.hexists(shard.meta, "closed"):
                if kind == "cold":
                    self.evict_if_clean(shard.likes + pair[1], shard.count + pair[0])
                sent.append((pair, liked, kind, write_as(kind, *pair, liked)))
        reading = begin_reading(self.items, self.users[reader])
        rest = trips.try_warm([*(write for *_, write in sent), reading])
        self.note([each for each in sent if each[-1] not in rest])
        self.work(0, reader, turns)
        trips.finish(rest)
        self.note([each for each in sent if each[-1] in rest])
        assert all(state.count >= 0 for state in reading.answer())
        self.read(reader, range(4))

    def note(self, sent):
        for pair, liked, kind, write in sent:
            if isinstance(write.error, Rebuilding):  # A turn in between began a heal.
                assert self.redis.hexists(shard_of(pair[0]).meta, "closed")
            elif kind in REFUSALS:
                assert isinstance(write.error, REFUSALS[kind])
            else:
                self.acknowledged(pair, liked, write.result(), in_order=False)

    def acknowledged(self, pair, liked, result, *, in_order=True):
        if isinstance(result, NotFound):
            assert self.blurred  # An old snapshot remembers the external item's deletion.
            assert pair[0] == EXTERNAL
            return
        if pair not in self.doubtful:
            assert result.changed == (liked != self.liked.get(pair, False))
        if result.changed:
            self.asked[pair].append(liked)
            self.doubtful.discard(pair)
            self.changed.add(pair)
            self.liked.pop(pair, None)
            self.liked |= {pair: liked} if liked else {}
        self.check_counts(pair[0], result, exact=in_order and not self.blurred)

    @rule(user=users, chosen=st.sets(items, min_size=1))
    def read(self, user, chosen):
        user, wanted = self.users[user], [self.items[n] for n in sorted(chosen)]
        readings = read(wanted, user)
        assert self.blurred or set(readings) == set(wanted)
        for item, state in readings.items():
            assert state.count >= 0
            if not state.live:
                assert self.redis.hexists(shard_of(item).meta, "closed")
                assert state.reaction == self.rows.get((item, user))
            elif (item, user) not in self.doubtful and item not in self.deleted:
                assert state.reaction == self.liked.get((item, user))
                self.check_counts(item, state, exact=not self.blurred)

    @rule(user=users, item=items, kind=st.sampled_from(["fill_user", "fill_items"]))
    def stall_a_fill(self, user, item, kind):
        shard = shard_of(self.items[item])
        self.evict_if_clean(shard.likes + self.users[user], shard.count + self.items[item])
        with suppress(Killed), intercepted(self.stall(lambda command: name_of(command) == kind)):
            read([self.items[item]], self.users[user])

    def stall(self, chosen):
        """Stop a process for good, but let the call that it was making arrive at any later time."""

        def hook(commands):
            if held := [command for command in commands if chosen(command)]:
                self.late.append(held)
                raise Killed

        return hook

    @rule(which=anything)
    def deliver_a_late_call(self, which):
        if self.late:
            send_many(self.late.pop(which % len(self.late)))

    # The sync

    def turn(self, worker, shard):
        shard = shards()[shard % len(shards())]
        loop = self.loops.pop((worker, shard), None) or Loop(shard)
        if loop.turn():
            self.loops[worker, shard] = loop
        self.rows_move_forward()

    @rule(worker=st.integers(0, 2), shard=anything, turns=st.integers(1, 4))
    def work(self, worker, shard, turns):
        for _ in range(turns):
            self.turn(worker, shard)

    @rule(worker=st.integers(0, 2), shard=anything, calls=anything)
    def crash(self, worker, shard, calls):
        sent = count()
        with suppress(Killed), intercepted(self.stall(lambda _: next(sent) == calls)):
            for _ in range(4):
                self.turn(worker, shard)

    @rule(shard=anything)
    def crash_before_the_commit(self, shard):
        with suppress(Killed):
            Loop(shards()[shard % len(shards())], progress=lambda _: die()).drain()

    @rule(shard=anything, calls=anything, which=anything, event=st.integers(0, 3))
    def interrupt_a_worker(self, shard, calls, which, event):
        events = [
            self.take_snapshot,
            lambda: self.roll_back(which),
            lambda: self.deliver_a_late_call(which),
            lambda: self.evict(which),
        ]
        with before(None, events[event], skip=calls):
            self.work(0, shard, 4)

    @rule()
    def settle(self):
        for _ in range(100):  # One turn at a time, so that each state of the rows is seen.
            if not any(Loop(shard).turn() for shard in shards()):
                break
            self.rows_move_forward()
        sync()
        self.rows_move_forward()
        assert {pair for pair, _ in self.rows.items() ^ self.liked.items()} <= self.doubtful
        assert self.rows.keys() <= self.pairs()
        assert not any(item in self.deleted for item, _ in self.rows)
        assert not any(backlog.records or backlog.closed for backlog in slices.backlogs())
        for pair in list(self.asked):
            if pair in self.changed or self.deleted & set(pair):
                del self.asked[pair]
        self.liked, self.blurred = dict(self.rows), False
        self.doubtful, self.changed, self.deleted = set(), set(), set()

    @rule()
    def settle_and_read_all(self):
        self.settle()
        for user in range(3):
            self.read(user, range(4))

    @rule()
    def compensate(self):
        self.settle()
        assert Compensator(repair=True).run().examples == []

    @rule(shard=anything, calls=st.integers(0, 30))
    def rebuild(self, shard, calls):
        sent = count()
        with suppress(Killed), intercepted(self.stall(lambda _: next(sent) == calls)):
            runs.rebuild(shards()[shard % len(shards())])

    # Faults

    def blur(self, pairs):
        self.blurred = True
        self.doubtful |= pairs
        self.changed -= pairs

    def evict_if_clean(self, *keys):
        for key in keys:
            if self.redis.ttl(key) > 0:
                self.redis.delete(key)

    @rule(which=anything)
    def evict(self, which):
        self.evict_if_clean(*sorted(self.redis.keys())[which % 3 :: which // 3 + 1])

    @rule()
    def wipe(self):
        self.redis.flushall()
        self.blur(self.pairs())

    @rule()
    def take_snapshot(self):
        self.snapshots.append(snapshot(self.redis))

    @rule(which=anything)
    def roll_back(self, which):
        self.snapshots[-1 - which % len(self.snapshots)]()
        self.blur(self.pairs())

    # Deletions and imports

    def forget(self, name):
        self.deleted.add(name)
        self.blurred = True
        for pair in self.pairs():
            if name in pair:
                self.liked.pop(pair, None)
                self.asked[pair].append(False)

    @rule(user=users)
    def delete_user(self, user):
        User.objects.filter(pk=self.users[user]).delete()
        self.forget(self.users[user])
        self.users[user] = self.new_user()

    @rule(item=items)
    def delete_item(self, item):
        self.forget(name := self.items[item])
        if name == EXTERNAL:
            services.delete_item(*name.split(":"))
        else:
            Blog.objects.filter(pk=name.removeprefix("blog:")).delete()
            self.items[item] = self.new_blog()

    @rule(item=items, user=users, reaction=choices)
    def import_a_like(self, item, user, reaction):
        pair = self.items[item], self.users[user]
        record = Record.imported(*pair, 1_600_000_000_000, reaction.removeprefix("like"))
        if slices.queue(shard_of(pair[0]), [record]):
            self.asked[pair].append(reaction)
            self.blur({pair})

    # What always holds

    @invariant()
    def rows_move_forward(self):
        found = models.Thumb.objects.values_list("item_type", "item_id", "user_id", "reaction")
        rows = {(f"{name}:{each}", str(user)): held or "like" for name, each, user, held in found}
        for pair in {pair for pair, _ in rows.items() ^ self.rows.items()}:
            asked, liked = self.asked[pair], rows.get(pair, False)
            assert liked in asked, f"Nobody is waiting for {pair} to become {liked}."
            del asked[: asked.index(liked) + 1]
        self.rows = rows

    @invariant()
    def stored_counts_match_the_rows(self):
        expected = Counter(item for item, _ in self.rows)
        for model in (models.ThumbCount, models.DailyCount):
            counts, scores = Counter(), Counter()
            for row in model.objects.all():
                counts[f"{row.item_type}:{row.item_id}"] += row.count
                scores[f"{row.item_type}:{row.item_id}"] += row.score
            for (item, _), name in self.rows.items():
                scores[item] -= WEIGHTS[name]
            assert (counts, scores) == (expected, Counter())
        others = models.ReactionCount.objects.filter(count__gt=0)
        assert {(f"{r.item_type}:{r.item_id}", r.reaction): r.count for r in others} == Counter(
            (item, name) for (item, _), name in self.rows.items() if name != "like"
        )
        for pk, mirror in Blog.objects.values_list("pk", "thumb_count"):
            assert mirror == expected[f"blog:{pk}"]

    @invariant()
    def only_clean_keys_expire(self):
        for shard in shards():
            keys = [key.decode() for key in self.redis.keys(f"{shard.cached}*")]
            pipeline = self.redis.pipeline().hmget(shard.meta, "mark", "sealed")
            for key in (shard.open, shard.sealed):
                pipeline.zrange(key, 0, -1, withscores=True)
            for key in keys:
                pipeline.ttl(key)
            (mark, slice_id), opened, sealed, *ttls = pipeline.execute()
            lasting = {key for key, ttl in zip(keys, ttls, strict=True) if ttl == -1}
            assert lasting <= {key for pair, _ in opened + sealed for key in keys_of(shard, pair)}
            for pair, score in opened + (sealed if mark != slice_id else []):
                item, _, user = pair.decode().rpartition(":")
                alive = (item, user) in self.pairs() and item not in self.deleted
                if alive and abs(score) >= FIRST_STAMP and (item, user) in self.changed:
                    assert keys_of(shard, pair) <= lasting

    def teardown(self):
        self.settle_and_read_all()
        self.only_clean_keys_expire()


def write_as(kind, item, user, liked):
    """Make a write whose credential is its user's id, or one that the database refuses."""

    def verify(names, _writes):
        return {name: Standing(f"{name}:") if name == user else PermissionError() for name in names}

    claim = Claim(Ticket(kind if kind in {"forged", "revoked"} else user, verify))
    if kind in {"hinted", "revoked"}:
        claim.hint = Person(user)
    address = None
    if kind == "limited":
        with suppress(RateLimited):
            admit(on_writes(None, address := "192.0.2.1"))
    caller = Caller(claim, writes=True, limited=True, address=address)
    return Write(caller, registry.get_type(item.type), item.id, bool(liked), reaction=liked or None)


def begin_reading(wanted, user):
    """Make one read of items of several types, whose states have the whole item as their id."""
    reading = Read(Caller(Person(user)), get_type("blog"), [])
    reading.asked, reading.unknown = [(item, item) for item in wanted], wanted
    return reading


def read(wanted, user):
    trips.perform([reading := begin_reading(wanted, user)])
    return {each.id: each for each in reading.answer()}


def send_batch(batch):
    return services.set_many([(user, *item.split(":"), liked) for item, user, liked in batch])


def keys_of(shard, pair):
    item, _, user = pair.decode().rpartition(":")
    return {shard.count + item, shard.recent + item, shard.likes + user}


@pytest.mark.parametrize("shard_count", [1, 3])
def test_any_schedule_keeps_the_promises(redis, settings, monkeypatch, request, shard_count):
    settings.THUMBS_SHARDS = shard_count
    settings.THUMBS_USER_RATE, settings.THUMBS_IP_RATE = "100000/s", "1/day"
    shrink(monkeypatch)
    monkeypatch.setattr(trips, "_BRIEF_CLOSURE_MS", -1000)
    registry.register_external("clip", reactions=WEIGHTS)
    blogs = replace(get_type("blog"), reactions=WEIGHTS)
    monkeypatch.setitem(registry._types, "blog", blogs)
    request.addfinalizer(lambda: registry.unregister("clip"))

    run_state_machine_as_test(
        lambda: Likes(redis),
        settings=search(
            max_examples=EXAMPLES or 30,
            stateful_step_count=40,
            derandomize=not EXAMPLES,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
