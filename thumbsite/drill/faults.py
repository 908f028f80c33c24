"""The faults. Each returns when it is over, and restarts only what it killed."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

from redis.exceptions import OutOfMemoryError

from thumbsite.dev.databases import DATABASES
from thumbsite.dev.process import Process
from thumbsite.dev.topologies import Cluster, OneAddress, SentinelSet
from thumbsite.dev.waiting import wait_for
from thumbsite.drill.old_database import restore_database
from thumbsite.drill.scene import Scene
from thumbsite.drill.stack import ONE_REDIS, DrillError, Layout, killed, paused

OUTAGE_SECONDS = 4  # Longer than any timeout of the web server.
LAG_SECONDS = 2
MAXMEMORY = "4mb"
HOUR = 3600


@dataclass(frozen=True)
class Fault:
    name: str
    strike: Callable[[Scene], None]
    layout: Layout = ONE_REDIS
    short: bool = False  # Part of the short form.
    database: str | None = None  # The only one to which it applies.


def take_out(
    how: Callable[[Process], AbstractContextManager[None]], part: str, scene: Scene
) -> None:
    with ExitStack() as outage:
        with scene.mid_sync():
            outage.enter_context(how(getattr(scene.stack, part)))
        time.sleep(OUTAGE_SECONDS)


def flush_scripts(scene: Scene) -> None:
    with scene.stack.redis.connect() as redis:
        with scene.mid_sync():
            redis.script_flush()
        for _ in range(100):
            time.sleep(0.02)
            redis.script_flush()


def flush_all(scene: Scene) -> None:
    scene.stack.await_sync()  # So that there are stored writes to keep.
    with scene.mid_sync(), scene.destroying(), scene.stack.redis.connect() as redis:
        redis.flushall()


def restore_snapshot(scene: Scene) -> None:
    """Go back to a copy that holds a sealed slice, which the database has since stored."""
    redis = scene.stack.redis
    files, copy = redis.folder / "appendonlydir", redis.folder / "snapshot"
    with scene.mid_sync(), paused(redis):
        shutil.copytree(files, copy)
    scene.stack.await_sync()
    with scene.mid_sync(), scene.destroying(), killed(redis):
        shutil.rmtree(files)
        copy.rename(files)


def fill_memory(scene: Scene) -> None:
    """Let the backlog reach its bound, then fill the rest, so that the broker is refused too."""
    redis = scene.afterwards.enter_context(scene.stack.redis.connect())
    scene.afterwards.callback(redis.delete, "ballast")
    scene.afterwards.callback(redis.config_set, "maxmemory", 0)
    scene.streak = 10  # Each change keeps its user's likes in memory, so few fit between syncs.
    with scene.mid_sync():
        began = time.time()
        redis.config_set("maxmemory", MAXMEMORY)
        wait_for(lambda: scene.clients.refused_since(began), "Redis never filled up.")
        with suppress(OutOfMemoryError):
            for number in count():
                redis.hset("ballast", str(number), bytes(4000))


def run_two_beats(scene: Scene) -> None:
    first = scene.stack.beat
    second = Process("second-beat", first.folder, first.command, env=first.env)
    scene.afterwards.enter_context(second)
    for _ in range(2):
        scene.stack.await_sync()


def fail_over(scene: Scene) -> None:
    """Kill a primary whose replicas have been cut off for a while, and so lag behind it."""
    topology = scene.stack.topology
    assert topology
    scene.stack.await_sync()
    lossy = scene.stack.env["THUMBS_MIN_REPLICAS"] == "0"
    with (
        scene.mid_sync(),
        scene.destroying() if lossy else nullcontext(),
        topology.replicas_cut_off() as primary,
    ):
        time.sleep(LAG_SECONDS)
        primary.kill()
    topology.wait_for_failover()
    topology.revive(primary)


def swap_roles(scene: Scene) -> None:
    assert isinstance(scene.stack.topology, OneAddress)
    with scene.mid_sync():
        scene.stack.topology.swap()


def step_clock(steps: Sequence[int], scene: Scene) -> None:
    """Move every process's clock by each step, with likes made and stored in between."""
    stack = scene.stack
    for number, step in enumerate(steps):
        if number:
            scene.await_storage(time.time(), "after a step of the clock")
        with scene.mid_sync():
            stack.clock.set(stack.clock.offset + step)
        with stack.redis.connect() as redis:
            seen = (redis.time()[0], stack.query(stack.database.CLOCK)[0][0])
        if any(abs(seconds - stack.clock.now()) > HOUR / 2 for seconds in seen):
            raise DrillError("Redis or the database does not follow the drill's clock.")


def _outages(
    verb: str, how: Callable[[Process], AbstractContextManager[None]], *, short: bool
) -> Iterator[Fault]:
    for part in ("web", "worker", "beat", "redis"):
        yield Fault(f"{verb}-{part}", partial(take_out, how, part), short=short and part != "beat")
    for name in DATABASES:
        yield Fault(
            f"{verb}-{name}", partial(take_out, how, "database"), short=short, database=name
        )


FAULTS = [
    *_outages("kill", killed, short=True),
    *_outages("stop", paused, short=False),
    Fault("script-flush", flush_scripts),
    Fault("flushall", flush_all, short=True),
    Fault("old-snapshot", restore_snapshot, short=True),
    Fault("maxmemory", fill_memory),
    Fault("two-beats", run_two_beats),
    Fault("old-database", restore_database),
    Fault("one-address", swap_roles, Layout(OneAddress), short=True),
    Fault("sentinel-wait", fail_over, Layout(SentinelSet, min_replicas=1)),
    Fault("sentinel-no-wait", fail_over, Layout(SentinelSet)),
    Fault("cluster-wait", fail_over, Layout(Cluster, min_replicas=1)),
    Fault("cluster-no-wait", fail_over, Layout(Cluster)),
    Fault("clock-ahead", partial(step_clock, [HOUR, -HOUR]), Layout(own_clock=True)),
    Fault("clock-back", partial(step_clock, [-HOUR]), Layout(own_clock=True)),
]
