"""Round trips to a Redis Cluster: one per node, all sent before any is read.

redis-py's own cluster client sends a command again after a connection error, when it may have run.
Here a command is sent again only if a node refused it, or if it never left.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from random import sample
from time import monotonic, sleep
from typing import Any

from django_redis import pool
from redis import ConnectionPool, RedisCluster, ResponseError
from redis.cluster import ClusterNode
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import AskError, ClusterDownError, MovedError, TryAgainError

from thumbs.errors import RedisUnavailable
from thumbs.redis.client.node import Node, Unsent
from thumbs.redis.client.script import Command

PATIENCE = 1.5  # For a slot that is moving or has no primary.
REFRESH_PAUSE = 0.1
_FIRST_PAUSE, _LONGEST_PAUSE = 0.002, 0.1
_REFUSALS = (AskError, TryAgainError, ClusterDownError)  # MovedError is an AskError.

Address = tuple[str, int]


class ConnectionFactory(pool.ConnectionFactory):
    """Makes a django-redis cache a cluster. STARTUP_NODES lists some nodes as (host, port)."""

    def connect(self, url: str) -> RedisCluster:
        nodes = [ClusterNode(*address) for address in self.options["STARTUP_NODES"]]
        return RedisCluster.from_url(url, startup_nodes=nodes, require_full_coverage=False)

    def disconnect(self, connection: RedisCluster) -> None:
        connection.close()

    def transport(self, url: str) -> "Cluster":
        template = self.get_connection_pool(self.make_connection_params(url))
        return Cluster(template, self.options["STARTUP_NODES"])


@dataclass(slots=True)
class _Call:
    command: Command
    slot: int
    witness: Command | None  # Sent after the command, and refused if its reply is worthless.
    reply: Any = None
    done: bool = False
    asking: Node | None = None  # The node that the slot is moving to, if the command must go there.

    def commands(self) -> tuple[Command, ...]:
        if self.asking:
            return ("ASKING",), self.command
        return (self.command, self.witness) if self.witness else (self.command,)


class Cluster:
    """Has the interface of Node. It learns the slots at its first use, and again after trouble."""

    def __init__(self, template: ConnectionPool, seeds: Sequence[Address]) -> None:
        self._template = template
        self._seeds = list(seeds)
        self._members: list[Address] = []
        self._nodes: dict[Address, Node] = {}
        self._owners: list[Node | None] = [None] * REDIS_CLUSTER_HASH_SLOTS
        self._refresh_at = self._gave_up_at = -inf

    def server_of(self, slot: int) -> object:
        return self._owners[slot]

    def exchange(
        self, commands: Sequence[Command], near: str | None = None, replicas: int = 0
    ) -> list[Any]:
        """Refused commands are sent again in their order. One that ran is never held up by them.

        A command whose node is down gives RedisUnavailable in place of its reply.
        """
        started = monotonic()
        # Once waiting has proved futile, only redirections are followed, which takes no pause
        # to speak of. Or one stalled slot would tie up every web thread.
        patient = started > self._gave_up_at + PATIENCE
        waiting = calls = [_call(command, near) for command in commands]
        pause = 0.0
        while True:
            self._round(waiting, replicas)
            waiting = [call for call in waiting if not call.done]
            if not waiting:
                break
            if monotonic() + pause > started + PATIENCE if patient else pause > _FIRST_PAUSE:
                self._gave_up_at = monotonic()
                break
            sleep(pause)
            pause = min(2 * pause + _FIRST_PAUSE, _LONGEST_PAUSE)
        return [call.reply for call in calls]

    def _round(self, calls: list[_Call], replicas: int) -> None:
        groups = self._route(calls)
        flights, failures = {}, {}
        for node, own in groups.items():
            try:
                flights[node] = node.send([c for call in own for c in call.commands()], replicas)
            except RedisUnavailable as error:
                failures[node] = error
        answers = {}
        for node, flight in flights.items():
            try:
                answers[node] = node.receive(flight)
            except RedisUnavailable as error:
                failures[node] = error
        for node, replies in answers.items():
            self._take(groups[node], replies)
        if failures:
            self._refresh(avoiding=list(failures))
        for node, failure in failures.items():
            for call in groups[node]:
                replaced = not call.asking and self._owners[call.slot] is not node
                if replaced and isinstance(failure, Unsent):
                    call.reply = ClusterDownError("The slot's primary was replaced a moment ago.")
                else:
                    call.reply, call.done = failure, True

    def _route(self, calls: list[_Call]) -> dict[Node, list[_Call]]:
        """Group calls by node. A slot goes to one node a round, which keeps its calls in order."""
        groups = defaultdict(list)
        targets: dict[int, Node | None] = {}
        for call in calls:
            try:
                node = call.asking or self._owners[call.slot] or self._find_owner(call.slot)
            except RedisUnavailable as error:
                call.reply, call.done = error, True
                continue
            if targets.setdefault(call.slot, node) is node:
                groups[node].append(call)
            else:
                targets[call.slot] = None
        return groups

    def _take(self, calls: list[_Call], replies: list[Any]) -> None:
        unread = iter(replies)
        for call in calls:
            if call.asking:
                next(unread)
            reply = next(unread)
            if call.witness and isinstance(testimony := next(unread), _REFUSALS):
                reply = testimony
            call.reply, call.asking = reply, None
            if not isinstance(reply, _REFUSALS):
                call.done = True
            elif isinstance(reply, MovedError):
                self._refresh()
                self._owners[call.slot] = self._node(reply.node_addr)
            elif isinstance(reply, AskError) and not call.witness:
                call.asking = self._node(reply.node_addr)
            elif isinstance(reply, ClusterDownError):
                self._refresh()

    def _find_owner(self, slot: int) -> Node:
        cause = self._refresh()
        if node := self._owners[slot]:
            return node
        raise RedisUnavailable from cause or ClusterDownError(f"No node serves slot {slot}.")

    def _refresh(self, avoiding: Sequence[Node] = ()) -> BaseException | None:
        """Learn the slots from any node that answers. If none does, give the last one's error."""
        now = monotonic()
        if self._members and now < self._refresh_at:
            return None
        self._refresh_at = now + REFRESH_PAUSE
        failure = None
        known = dict.fromkeys([*sample(self._members, len(self._members)), *self._seeds])
        for address in known:
            if (node := self._node(address)) in avoiding:
                continue
            try:
                (ranges,) = node.exchange([("CLUSTER", "SLOTS")])
                if isinstance(ranges, ResponseError):
                    raise RedisUnavailable from ranges
            except RedisUnavailable as error:
                failure = error.__cause__
            else:
                if ranges:
                    self._learn(ranges, asked=address)
                    return None
            if self._members and monotonic() > now + PATIENCE:
                break
        return failure

    def _learn(self, ranges: list[Any], *, asked: Address) -> None:
        owners: list[Node | None] = [None] * REDIS_CLUSTER_HASH_SLOTS
        members = set()
        for first, last, *servers in ranges:
            addresses = [(host or asked[0], port) for host, port, *_ in servers]
            owners[first : last + 1] = [self._node(addresses[0])] * (last + 1 - first)
            members.update(addresses)
        self._owners, self._members = owners, list(members)

    def _node(self, address: Address) -> Node:
        host, port = address
        return self._nodes.get(address) or self._nodes.setdefault(
            address, Node(self._template, host=host, port=port)
        )


def _call(command: Command, near: str | None) -> _Call:
    key = near or (command[3] if command[0] in {"EVALSHA", "EVAL"} else command[1])
    # SCAN has no key, so it would answer for a slot that has left, or is half gone. Asked for a
    # key that does not exist, a node answers only if it has all of the slot.
    witness = ("EXISTS", f"{key}:never") if command[0] == "SCAN" else None
    return _Call(command, key_slot(key.encode()), witness)
