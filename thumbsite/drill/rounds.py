"""A round of the drill: write, strike, wait for the recovery, drain and compare."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from thumbsite.dev.waiting import wait_for
from thumbsite.drill import audit
from thumbsite.drill.clients import Clients, Pair
from thumbsite.drill.faults import Fault, Scene
from thumbsite.drill.stack import Stack


@dataclass(frozen=True)
class Result:
    fault: str
    acknowledged: int
    unacknowledged: int
    lost: int
    doubled: int
    # Seconds from the end of the fault.
    writes_after: float
    sync_after: float
    failures: list[str]


def drill(faults: Iterable[Fault], folder: Path, *, sync_seconds: int | None) -> Iterator[Result]:
    for number, (layout, group) in enumerate(groupby(faults, lambda fault: fault.layout)):
        stack = Stack(folder / str(number), layout)
        with stack.running():
            _warm_up(stack, sync_seconds)
            for fault in group:
                yield play(stack, fault)


def play(stack: Stack, fault: Fault) -> Result:
    before = set(audit.stored_pairs(stack))
    clients = Clients(stack, before)
    with clients.writing(), ExitStack() as afterwards:
        wait_for(lambda: clients.accepted_since(0), "Writes are refused before the fault.")
        scene = Scene(stack, clients, afterwards)
        fault.strike(scene)
        over = time.time()
        wait_for(lambda: stack.has_synced(over), f"The sync did not recover from {fault.name}.")
        synced = time.time()
        wait_for(lambda: clients.accepted_since(over), f"No writes after {fault.name}.")
    stack.manage("sync_thumbs")
    found = audit.compare(before, clients.ledger, audit.read_books(stack))

    acknowledged = sum(write.acknowledged for write in clients.ledger)
    failures = {
        "lost against the guarantees": len(found.lost - _at_risk(scene)),
        "doubled": found.doubled,
        "live states differ from their rows": len(found.stale),
        "answers were neither 200 nor 503": sum(
            write.status not in {200, 503, None} for write in clients.ledger
        ),
    }
    return Result(
        fault.name,
        acknowledged,
        len(clients.ledger) - acknowledged,
        len(found.lost),
        found.doubled,
        writes_after=(clients.accepted_since(over) or over) - over,
        sync_after=synced - over,
        failures=[f"{number:,} {what}" for what, number in failures.items() if number],
    )


def _warm_up(stack: Stack, sync_seconds: int | None) -> None:
    """Store some likes, so that the first round has unlikes too."""
    with Clients(stack, set()).writing():
        if sync_seconds:
            stack.sync_every(sync_seconds)
        else:
            stack.await_sync()
    stack.manage("sync_thumbs")


def _at_risk(scene: Scene) -> set[Pair]:
    """Give the pairs whose change was only in Redis when its data was destroyed."""
    return {
        write.pair
        for write in scene.clients.ledger
        if write.acknowledged
        and write.sent_at < scene.destroyed_at
        and write.liked != (write.pair in scene.rows_by_then)
    }
