"""The faults. Each returns when it is over, and restarts only what it killed."""

import shutil
import time
from collections.abc import Callable, Iterator, Set
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from redis.exceptions import OutOfMemoryError

from thumbsite.dev.process import Process
from thumbsite.dev.topologies import Cluster, SentinelSet, ask
from thumbsite.dev.waiting import wait_for
from thumbsite.drill.audit import stored_pairs
from thumbsite.drill.clients import Clients, Pair
from thumbsite.drill.stack import ONE_REDIS, Layout, Stack, killed, paused

OUTAGE_SECONDS = 4  # Longer than any timeout of the web server.
LAG_SECONDS = 2
MAXMEMORY = "4mb"
_WAITING = "SELECT 1 FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT'"


@dataclass
class Scene:
    stack: Stack
    clients: Clients
    afterwards: ExitStack  # Undone only once the product has recovered.
    # A fault that destroys data may cost the writes sent by then that these rows do not show.
    destroyed_at: float = 0
    rows_by_then: Set[Pair] = field(default_factory=set)

    @contextmanager
    def mid_sync(self) -> Iterator[None]:
        """Catch the worker with a slice sealed and half stored, by locking the rows it mirrors."""
        with closing(self.stack.mysql.connect()) as connection:
            connection.begin()
            connection.cursor().execute(
                "SELECT id FROM blogs_blog FORCE INDEX (PRIMARY) FOR UPDATE"
            )
            # Polled any faster, InnoDB never refreshes its list of transactions.
            wait_for(lambda: self.stack.query(_WAITING), "No sync began.", pause=0.15)
            time.sleep(0.3)  # The open slice gets changes too.
            yield

    @contextmanager
    def destroying(self) -> Iterator[None]:
        self.rows_by_then = set(stored_pairs(self.stack))
        yield
        self.destroyed_at = time.time()


@dataclass(frozen=True)
class Fault:
    name: str
    strike: Callable[[Scene], None]
    layout: Layout = ONE_REDIS
    short: bool = False  # Part of the short form.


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
    """Go back to a copy that holds a sealed slice, which MySQL has since stored."""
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
    primary = topology.primary()
    replicas = topology.replicas_of(primary)
    scene.stack.await_sync()
    lossy = scene.stack.env["THUMBS_MIN_REPLICAS"] == "0"
    with scene.mid_sync(), ExitStack() as strike:
        if lossy:
            strike.enter_context(scene.destroying())
        # A replica that is only paused would find all that it missed in its socket.
        for replica in replicas:
            ask(replica, "CONFIG", "SET", "masterauth", "wrong")
        ask(primary, "CLIENT", "KILL", "TYPE", "replica")
        time.sleep(LAG_SECONDS)
        primary.kill()
    for replica in replicas:
        ask(replica, "CONFIG", "SET", "masterauth", topology.password)
    topology.wait_for_failover()
    topology.revive(primary)


FAULTS = [
    *(
        Fault(f"kill-{part}", partial(take_out, killed, part), short=part != "beat")
        for part in ("web", "worker", "beat", "redis", "mysql")
    ),
    *(
        Fault(f"stop-{part}", partial(take_out, paused, part))
        for part in ("web", "worker", "beat", "redis", "mysql")
    ),
    Fault("script-flush", flush_scripts),
    Fault("flushall", flush_all, short=True),
    Fault("old-snapshot", restore_snapshot, short=True),
    Fault("maxmemory", fill_memory),
    Fault("two-beats", run_two_beats),
    Fault("sentinel-wait", fail_over, Layout(SentinelSet, min_replicas=1)),
    Fault("sentinel-no-wait", fail_over, Layout(SentinelSet)),
    Fault("cluster-wait", fail_over, Layout(Cluster, min_replicas=1)),
    Fault("cluster-no-wait", fail_over, Layout(Cluster)),
]
