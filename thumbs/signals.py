"""What a project can listen to."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.dispatch import Signal

LIKED, UNLIKED = "thumb.liked", "thumb.unliked"


@dataclass(frozen=True)
class Event:
    """A like that was stored, changed or removed. Webhooks and the stream carry it as JSON."""

    id: str  # The same in every destination, and in every repeat of a delivery.
    type: str
    item_type: str
    item_id: str
    user: dict[str, Any]  # As the API shows a user; the id alone if deleted, with `guest` for one.
    time: datetime
    # On a type with reactions: the user's reaction now, and before. JSON has them only there.
    reaction: str | None = None
    previous: str | None = None
    # The owner when the event is sent: a user as above, or the host's id for an external one.
    owner: dict[str, Any] | str | None = None

    @property
    def liked(self) -> bool:
        return self.type == LIKED


# Sent with `sender=Event` and `event`, at least once per stored change: in a worker, or in direct
# mode after the commit.
thumb_changed = Signal()

# Sent with `item`, `group` and `previous` ("" for none), in the transaction that moves the item.
item_regrouped = Signal()
