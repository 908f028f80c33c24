"""Where events go: the Django signal, a Redis Stream and a webhook."""

from collections.abc import Callable, Sequence
from functools import partial
from time import monotonic

from thumbs.conf import conf
from thumbs.db.testing import in_isolated_tests
from thumbs.events import payloads
from thumbs.events.names import named
from thumbs.events.waves import Pace
from thumbs.models import DeadLetter
from thumbs.signals import Event, thumb_changed

NAMES = ("signal", "stream", "webhook")
TIMEOUT = 10  # For a whole call, from the DNS lookup to the answer.
# Receivers get events one by one. Their users are read this many ahead, and for this many seconds.
NAMES_AHEAD, NAMES_LIFE = 25, 0.005

# Takes events and a `monotonic()` deadline, and gives those that are still to be sent.
Destination = Callable[[Sequence[Event], float], Sequence[Event]]


def configured() -> dict[str, Destination]:
    """Give the destinations that this process can deliver to, by their names in the outbox."""
    settings, live = conf(), not in_isolated_tests()
    every = (
        ("signal", _to_receivers, thumb_changed.has_listeners(Event)),
        ("stream", _to_stream, live and settings.stream_url),
        ("webhook", partial(_to_webhook, Pace()), live and settings.webhook_url),
    )
    return {name: destination for name, destination, in_use in every if in_use}


def _to_receivers(events: Sequence[Event], deadline: float) -> Sequence[Event]:
    """An event on which a receiver raises is a dead letter: a retry would repeat the others."""
    failed, cause = [], ""
    ahead: list[Event] = []
    sent, names_expire = 0, 0.0
    for event in events:
        if not ahead or monotonic() >= names_expire:
            ahead, names_expire = named(events[sent : sent + NAMES_AHEAD]), monotonic() + NAMES_LIFE
        responses = thumb_changed.send_robust(Event, event=ahead.pop(0))
        if errors := [error for _, error in responses if isinstance(error, Exception)]:
            failed.append(event)
            # The error's text may name the user. Django logs it.
            cause = cause or f"signal: a receiver raised {type(errors[0]).__name__}"
        sent += 1
        if monotonic() > deadline:
            break
    if failed:
        DeadLetter.objects.create(
            kind=DeadLetter.Kind.EVENTS, record=payloads.dump(failed), cause=cause
        )
    return events[sent:]


def _to_stream(events: Sequence[Event], _deadline: float) -> Sequence[Event]:
    from thumbs.events import stream  # It needs an extra.

    return stream.send(events, TIMEOUT)


def _to_webhook(pace: Pace, events: Sequence[Event], _deadline: float) -> Sequence[Event]:
    from thumbs.events import webhook  # So does this.

    return webhook.send(events, TIMEOUT, pace)
