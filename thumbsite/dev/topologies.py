"""Private sets of Redis servers, on loopback. Nothing here needs Django.

with Cluster(folder, replicas=True) as redis:
    env = {"REDIS_URL": redis.url}
    node = redis.kill_primary()
    redis.wait_for_failover()
    redis.revive(node)
"""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import redis

from thumbsite.dev.forwarder import HOST, Forwarder
from thumbsite.dev.process import free_port
from thumbsite.dev.servers import Redis
from thumbsite.dev.waiting import wait_for

SLOTS = 16384
DOWN_AFTER_MS = 2000  # A node that is silent for this long counts as dead.


def ask(node: Redis, *command: object) -> Any:
    """Give a node's reply to one command, as the protocol has it."""
    connection = redis.Connection(
        host=HOST,
        port=node.port or 0,
        password=node.password,
        protocol=2,
        decode_responses=True,
        socket_timeout=10,
    )
    try:
        connection.send_command(*command)
        return connection.read_response()
    finally:
        connection.disconnect()


def free_ports(count: int) -> list[int]:
    ports: set[int] = set()
    while len(ports) < count:
        ports.add(free_port())
    return list(ports)


class Topology:
    """Redis servers that start and stop together. `nodes` are those that hold data."""

    url: str

    def __init__(self, folder: Path, *, durable: bool) -> None:
        self.password = secrets.token_hex(16)
        self.nodes: list[Redis] = []
        self._folder = folder
        self._durable = durable
        self._servers: list[Redis] = []

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    def start(self) -> None:
        for server in self._servers:
            server.start(wait=False)
        for server in self._servers:
            server.wait_until_ready()

    def stop(self) -> None:
        for server in self._servers:
            server.kill()

    def primary(self) -> Redis:
        raise NotImplementedError

    def kill_primary(self) -> Redis:
        """`kill -9` a primary, and give it for `revive`."""
        node = self.primary()
        node.kill()
        return node

    @contextmanager
    def replicas_cut_off(self) -> Iterator[Redis]:
        """Give a primary whose replicas get nothing from it meanwhile."""
        primary = self.primary()
        replicas = self.replicas_of(primary)
        # A replica that is only paused would find all that it missed in its socket.
        for replica in replicas:
            ask(replica, "CONFIG", "SET", "masterauth", "wrong")
        ask(primary, "CLIENT", "KILL", "TYPE", "replica")
        yield primary
        for replica in replicas:
            ask(replica, "CONFIG", "SET", "masterauth", self.password)

    def wait_for_failover(self) -> None:
        raise NotImplementedError

    def revive(self, node: Redis) -> None:
        """Start a killed node again, and wait until every replica follows a primary."""
        node.start()
        _wait("The replicas did not catch up.", self._is_replicating)

    def replicas_of(self, primary: Redis) -> list[Redis]:
        followed = ["slave", HOST, primary.port]
        return [node for node in self._running() if ask(node, "ROLE")[:3] == followed]

    def _is_replicating(self) -> bool:
        raise NotImplementedError

    def _confirms(self, primary: Redis, replicas: int) -> bool:
        """Tell whether the replicas have data and acknowledge it, as a failover and WAIT need."""
        followers = ask(primary, "ROLE")[2]
        return len(followers) == replicas and all(int(offset) for *_, offset in followers)

    def _running(self) -> list[Redis]:
        return [node for node in self.nodes if node.running]

    def _add(self, port: int, options: Mapping[str, str]) -> Redis:
        server = Redis(
            self._folder / str(len(self._servers)),
            durable=self._durable,
            port=port,
            password=self.password,
            options={"repl-diskless-sync-delay": "0", "repl-ping-replica-period": "1", **options},
        )
        self._servers.append(server)
        return server


class Cluster(Topology):
    """Three primaries, and with `replicas` one replica of each."""

    PRIMARIES = 3

    def __init__(self, folder: Path, *, replicas: bool = False, durable: bool = True) -> None:
        super().__init__(folder, durable=durable)
        self._replicas = int(replicas)
        ports = free_ports(2 * self.PRIMARIES * (1 + self._replicas))
        for port, bus_port in zip(ports[::2], ports[1::2], strict=True):
            options = {
                "cluster-enabled": "yes",
                "cluster-port": str(bus_port),
                "cluster-node-timeout": str(DOWN_AFTER_MS),
                "cluster-require-full-coverage": "no",
            }
            self.nodes.append(self._add(port, options))
        seeds = ",".join(f"{HOST}:{node.port}" for node in self.nodes[: self.PRIMARIES])
        self.url = f"redis+cluster://:{self.password}@{seeds}"

    def start(self) -> None:
        super().start()
        if not ask(self.nodes[0], "CLUSTER", "SLOTS"):
            self._form()
        _wait("The cluster did not form.", lambda: self._is_whole() and self._is_replicating())

    def slot_of(self, key: str) -> int:
        return ask(self._running()[0], "CLUSTER", "KEYSLOT", key)

    def primary(self, slot: int = 0) -> Redis:
        ranges = ask(self._running()[0], "CLUSTER", "SLOTS")
        port = next(owner[1] for first, last, owner, *_ in ranges if first <= slot <= last)
        return next(node for node in self.nodes if node.port == port)

    def kill_primary(self, slot: int = 0) -> Redis:
        node = self.primary(slot)
        node.kill()
        return node

    def wait_for_failover(self) -> None:
        _wait("No replica took over.", self._is_whole)

    def migrate(
        self, slot: int, target: Redis, *, between: Callable[[], object] | None = None
    ) -> None:
        """Move a slot as redis-cli does. `between` runs after each few keys."""
        source = self.primary(slot)
        source_id, target_id = (ask(node, "CLUSTER", "MYID") for node in (source, target))
        ask(target, "CLUSTER", "SETSLOT", slot, "IMPORTING", source_id)
        ask(source, "CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        while keys := ask(source, "CLUSTER", "GETKEYSINSLOT", slot, 10):
            login = ("AUTH", self.password)
            ask(source, "MIGRATE", HOST, target.port, "", 0, 10_000, *login, "KEYS", *keys)
            if between:
                between()
        for node in (target, source):
            ask(node, "CLUSTER", "SETSLOT", slot, "NODE", target_id)
        _wait("The nodes do not agree on the slot.", self._is_whole)

    def _form(self) -> None:
        primaries, replicas = self.nodes[: self.PRIMARIES], self.nodes[self.PRIMARIES :]
        for number, node in enumerate(self.nodes):
            ask(node, "CLUSTER", "SET-CONFIG-EPOCH", number + 1)
        for number, node in enumerate(primaries):
            first, following = (SLOTS * n // self.PRIMARIES for n in (number, number + 1))
            ask(node, "CLUSTER", "ADDSLOTSRANGE", first, following - 1)
        for number, node in enumerate(self.nodes):
            for other in self.nodes[:number]:
                ask(node, "CLUSTER", "MEET", HOST, other.port, other.options["cluster-port"])
        _wait("The nodes did not meet.", self._is_whole)
        for replica, primary in zip(replicas, primaries, strict=False):
            ask(replica, "CLUSTER", "REPLICATE", ask(primary, "CLUSTER", "MYID"))

    def _is_whole(self) -> bool:
        """Tell whether the running nodes agree on a running primary for every slot."""
        running = self._running()
        maps = {
            tuple((first, last, owner[1]) for first, last, owner, *_ in sorted(ranges))
            for ranges in (ask(node, "CLUSTER", "SLOTS") for node in running)
        }
        ports = {node.port for node in running}
        return (
            len(maps) == 1
            and sum(last - first + 1 for first, last, port in maps.pop() if port in ports) == SLOTS
            and all("cluster_state:ok" in ask(node, "CLUSTER", "INFO") for node in running)
        )

    def _is_replicating(self) -> bool:
        running = self._running()
        primaries = [node for node in running if ask(node, "ROLE")[0] == "master"]
        followers = len(running) - len(primaries)
        return (
            len(primaries) == self.PRIMARIES
            and all(self._confirms(node, len(self.replicas_of(node))) for node in primaries)
            and all(ask(node, "CLUSTER", "NODES").count("slave") == followers for node in running)
            and self._is_whole()
        )


class SentinelSet(Topology):
    """A primary, its replicas and three sentinels."""

    SERVICE = "Thumbs"

    def __init__(self, folder: Path, *, replicas: int = 2, durable: bool = True) -> None:
        super().__init__(folder, durable=durable)
        first, *ports = free_ports(1 + replicas + 3)
        self.nodes = [
            self._add(first, {}),
            *(self._add(port, {"replicaof": f"{HOST} {first}"}) for port in ports[:replicas]),
        ]
        options = {
            "sentinel monitor": f"{self.SERVICE} {HOST} {first} 2",
            "sentinel auth-pass": f"{self.SERVICE} {self.password}",
            "sentinel down-after-milliseconds": f"{self.SERVICE} {DOWN_AFTER_MS}",
            "sentinel failover-timeout": f"{self.SERVICE} {2 * DOWN_AFTER_MS}",
        }
        self.sentinels = [self._add(port, options) for port in ports[replicas:]]
        for sentinel in self.sentinels:
            sentinel.command.append("--sentinel")
        addresses = ",".join(f"{HOST}:{sentinel.port}" for sentinel in self.sentinels)
        self.url = (
            f"redis+sentinel://:{self.password}@{addresses}/{self.SERVICE}/0"
            f"?sentinel_password={self.password}"
        )

    def start(self) -> None:
        # In this order, because a sentinel looks for new replicas only every 10 seconds.
        for node in self.nodes:
            node.start()
        _wait("The replicas did not connect.", lambda: self._follow(self.nodes[0]))
        for sentinel in self.sentinels:
            sentinel.start()
        _wait("The sentinels did not meet.", self._is_replicating)

    def primary(self) -> Redis:
        port = int(self._views()[0]["port"])
        return next(node for node in self.nodes if node.port == port)

    def wait_for_failover(self) -> None:
        def agreed() -> bool:
            ports = {view["port"] for view in self._views()}
            primary = self.primary()
            return len(ports) == 1 and primary.running and self._follow(primary)

        _wait("No replica took over.", agreed)

    def revive(self, node: Redis) -> None:
        node.options.pop("replicaof", None)
        if (primary := self.primary()) is not node:
            node.options["replicaof"] = f"{HOST} {primary.port}"
        super().revive(node)

    def _views(self) -> list[dict[str, str]]:
        running = [sentinel for sentinel in self.sentinels if sentinel.running]
        replies = [ask(sentinel, "SENTINEL", "MASTER", self.SERVICE) for sentinel in running]
        return [dict(zip(flat[::2], flat[1::2], strict=True)) for flat in replies]

    def _follow(self, primary: Redis) -> bool:
        return self._confirms(primary, len(self._running()) - 1)

    def _is_replicating(self) -> bool:
        wanted = ("master", str(len(self.nodes) - 1), str(len(self.sentinels) - 1))
        return self._follow(self.primary()) and all(
            (view["flags"], view["num-slaves"], view["num-other-sentinels"]) == wanted
            for view in self._views()
        )


class OneAddress(Topology):
    """A primary and a replica behind one address, as a managed Redis has them."""

    def __init__(self, folder: Path, *, durable: bool = True) -> None:
        super().__init__(folder, durable=durable)
        first, second = free_ports(2)
        self.nodes = [self._add(first, {}), self._add(second, {"replicaof": f"{HOST} {first}"})]
        self._address = Forwarder(first)
        self.url = f"redis://:{self.password}@{HOST}:{self._address.port}/0"

    def start(self) -> None:
        super().start()
        _wait("The replica did not connect.", self._is_replicating)

    def stop(self) -> None:
        super().stop()
        self._address.close()

    def primary(self) -> Redis:
        return next(node for node in self.nodes if node.port == self._address.target)

    def swap(self) -> None:
        """Swap the roles with no loss. Open connections stay with what is now the replica."""
        old = self.primary()
        (new,) = self.replicas_of(old)
        assert new.port
        ask(old, "FAILOVER")
        _wait("The replica did not take over.", lambda: ask(new, "ROLE")[0] == "master")
        self._address.target = new.port
        _wait("The old primary does not follow.", self._is_replicating)

    def _is_replicating(self) -> bool:
        return self._confirms(self.primary(), 1)


def _wait(failure: str, condition: Callable[[], bool]) -> None:
    def holds() -> bool:
        with suppress(redis.ConnectionError):  # A node is loading, or has dropped its clients.
            return condition()
        return False

    wait_for(holds, failure)
