"""What a host says of an item, beside its id."""

from dataclasses import dataclass

LONGEST_GROUP = 200


@dataclass(frozen=True, slots=True)
class Details:
    owner: str = ""  # The host's id for the user or, on a model's row, the user's key.
    group: str = ""
    open: bool = True
