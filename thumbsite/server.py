"""Granian, tuned for many short requests that each wait for Redis."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from thumbsite import cores
from thumbsite.metrics.sharing import shared_folder

logger = logging.getLogger(__name__)

FEW_WORKERS = 8


def serve(application: str, *, host: str, port: int, workers: int) -> None:
    """Serve the WSGI application with this dotted path until a signal stops it."""
    server = Granian(
        application,
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=workers,
        # Likes that wait together share an fsync, but each thread may hold a MySQL connection.
        blocking_threads=8 if workers <= FEW_WORKERS else 4,
        blocking_threads_idle_timeout=600,  # Each thread holds open connections.
        backpressure=1024,  # Requests queued per worker. Idle connections do not count.
        respawn_failed_workers=True,
        workers_kill_timeout=10,
        log_level=LogLevels.error,
    )
    with shared_folder() as folder:
        # With fewer workers than cores, every server on the machine would choose the same ones.
        claims = folder if workers == len(cores.usable()) else None
        server.serve(target_loader=partial(_load, claims))


def _load(claims: Path | None, application: str) -> Any:
    """Run in each new worker."""
    if claims:
        try:
            cores.settle(claims)
        except OSError as error:  # A sandbox may forbid it.
            logger.warning("This worker has no core of its own: %s", error)
    return import_string(application)
