"""A round of the drill: write, strike, wait for the recovery, drain and compare."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from thumbsite.dev.waiting import wait_for
from thumbsite.drill import audit
from thumbsite.drill.clients import Clients
from thumbsite.drill.faults import Fault
from thumbsite.drill.scene import Scene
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


def drill(
    faults: Iterable[Fault], folder: Path, *, sync_seconds: int | None, database: str
) -> Iterator[Result]:
    for number, (layout, group) in enumerate(groupby(faults, lambda fault: fault.layout)):
        stack = Stack(folder / str(number), layout, database=database)
        with stack.running():
            _warm_up(stack, sync_seconds)
            for fault in group:
                yield play(stack, fault)


def play(stack: Stack, fault: Fault) -> Result:
    before = audit.stored_likes(stack)
    views_before = audit.stored_views(stack)
    clients = Clients(stack, before)
    with clients.writing(), ExitStack() as afterwards:
        wait_for(lambda: clients.streak_since(0), "Writes are refused before the fault.")
        scene = Scene(stack, clients, afterwards)
        fault.strike(scene)
        over = time.time()
        accepted = scene.await_storage(over, f"after {fault.name}")
        synced = time.time()
    stack.manage("sync_thumbs")
    found = audit.compare(before, clients.ledger, audit.read_books(stack))

    acknowledged = sum(write.acknowledged for write in clients.ledger)
    views = audit.stored_views(stack)
    viewed, may_lose = views - views_before, scene.at_risk is not set
    wrong = clients.wrong_answers
    failures = {
        "lost against the guarantees": len(found.lost - scene.at_risk()),
        "doubled": found.doubled,
        "live states differ from their rows": len(found.stale),
        "likes belong to people who never made them": len(found.strays),
        "likes have a wrong time": len(found.misdated),
        "views lost": 0 if may_lose else max(clients.views[True] - viewed, 0),
        "views doubled": max(viewed - clients.views.total(), 0),
        "live views differ from the stored": abs(audit.live_views(stack) - views),
        f"wrong answers, the first being {''.join(wrong[:1])}": len(wrong),
    }
    counted = [f"{number:,} {what}" for what, number in failures.items() if number]
    return Result(
        fault.name,
        acknowledged,
        len(clients.ledger) - acknowledged,
        len(found.lost),
        found.doubled,
        writes_after=accepted - over,
        sync_after=synced - over,
        failures=counted + scene.failures,
    )


def _warm_up(stack: Stack, sync_seconds: int | None) -> None:
    """Store some likes, so that the first round has unlikes too."""
    with Clients(stack, {}).writing():
        if sync_seconds:
            stack.sync_every(sync_seconds)
        else:
            stack.await_sync()
    stack.manage("sync_thumbs")
