"""What the services and selectors answer with. The API shows these fields as they are."""

from dataclasses import dataclass


@dataclass
class State:
    type: str
    id: str
    liked: bool
    count: int
    live: bool  # False if Redis could not answer, so that unsynced changes are not included.


@dataclass
class Outcome(State):
    changed: bool  # False for a repeat.
