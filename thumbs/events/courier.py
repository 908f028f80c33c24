"""Delivering events with no worker, as direct mode does once their changes commit."""

import logging
from threading import Event, Lock, Thread
from time import sleep

from django.db import connections, transaction

from thumbs.conf import conf
from thumbs.db.outages import put_off
from thumbs.events import delivery
from thumbs.events.destinations import configured
from thumbs.models import EventBatch

logger = logging.getLogger(__name__)

SIGNAL_SECONDS = 1  # That a request spends on receivers at most.
PAUSE = 1

_signalling, _running = Lock(), Lock()
_wanted = Event()


def send_on_commit(**_: object) -> None:
    if conf().direct:
        transaction.on_commit(send, robust=True)


def send() -> None:
    """Call the signal's receivers now. A thread sees to the network, and to whatever is left."""
    # A receiver's own like must not start again on the batch that is being delivered.
    if (to_receivers := configured().get("signal")) and _signalling.acquire(blocking=False):
        try:
            delivery.deliver_alone("signal", to_receivers, SIGNAL_SECONDS)
        finally:
            _signalling.release()
    if _any_waits():
        _wanted.set()
        if _running.acquire(blocking=False):
            Thread(target=_run, daemon=True).start()


def _any_waits() -> bool:
    return EventBatch.objects.filter(destination__in=configured()).exists()


def _run() -> None:
    while True:
        _wanted.clear()
        try:
            with put_off("The delivery of events"):
                while _any_waits():
                    delivery.deliver_in_background(wait=PAUSE)
                    sleep(PAUSE)
        except Exception:  # Nobody else is there to report it.
            logger.exception("The delivery of events failed.")
        finally:
            connections.close_all()
            _running.release()
        if not (_wanted.is_set() and _running.acquire(blocking=False)):
            return
