"""States as the events of a stream."""

from collections.abc import Iterable
from functools import lru_cache

from django.db import connections

from thumbs.access.callers import Caller
from thumbs.api.codec import dumps
from thumbs.cache.reading import MAX_ITEMS, Read
from thumbs.cache.trips import perform
from thumbs.db import stored
from thumbs.values.batches import batched
from thumbs.values.items import Item
from thumbs.values.people import NOBODY
from thumbs.values.states import State

Frames = dict[Item, bytes]

HEARTBEAT = b":\n\n"
_VIEWERS_PART = frozenset({"liked", "reaction"})


def shared(frames: Frames) -> Frames:
    """Give equal frames, whose parts the streams of one page have in common."""
    return dict(map(_first_of, frames.items()))


@lru_cache(maxsize=10_000)
def _first_of(entry: tuple[Item, bytes]) -> tuple[Item, bytes]:
    return entry


def frames_of(states: Iterable[State]) -> Frames:
    return {
        Item.of(state.type, state.id): b"data: %b\n\n"
        % dumps({name: value for name, value in vars(state).items() if name not in _VIEWERS_PART})
        for state in states
    }


def read(items: Iterable[Item]) -> Frames:
    """Read the items for all who watch them. Those that are gone are left out."""
    frames: Frames = {}
    try:
        for some in batched(items, MAX_ITEMS):
            reads = [
                Read(Caller(NOBODY), t, ids, fresh=True) for t, ids in stored.by_type(some).items()
            ]
            perform(reads)
            frames |= frames_of(state for each in reads for state in each.answer())
    except Exception:
        connections.close_all()  # No request's end would replace a broken one.
        raise
    return frames
