"""The part of the Celery worker that speaks to the broker."""

import logging
from functools import cache
from time import sleep
from typing import Any

from celery.exceptions import WorkerShutdown
from celery.platforms import EX_FAILURE
from celery.worker import consumer
from celery.worker.state import maybe_shutdown
from django.db import connection

from thumbs.ops import status

logger = logging.getLogger(__name__)

PAUSE = 1
# Workers have nothing to tell each other. These steps slow down every reconnection, and need
# Redis's channels, which a user may not have.
_NO_CHATTER = ("without_mingle", "without_gossip", "without_heartbeat")


class Consumer(consumer.Consumer):
    def __init__(self, *args: Any, **options: Any) -> None:
        options.update(dict.fromkeys(_NO_CHATTER, True))
        super().__init__(*args, **options)

    def ensure_connected(self, conn: Any) -> Any:
        """Try every second for ever. Celery's own pauses grow to half a minute."""
        warn_once = cache(lambda cause: logger.warning("Waiting for the broker: %s", cause))
        conn.ensure_connection(
            lambda error, _pause: warn_once(str(error)),
            interval_start=PAUSE,
            interval_step=0,
            callback=maybe_shutdown,
        )
        refusal = status.pulse().foreign_redis  # Its messages would be another database's too.
        connection.close()
        if refusal:
            logger.critical("%s", refusal)
            raise WorkerShutdown(EX_FAILURE)
        return super().ensure_connected(conn)

    def on_connection_error_after_connected(self, exc: Exception) -> None:
        super().on_connection_error_after_connected(exc)
        sleep(PAUSE)  # A full Redis accepts the connection, and then refuses what follows.
