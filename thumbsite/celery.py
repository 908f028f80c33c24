"""The Celery application of the worker and beat."""

import os

from celery import Celery
from celery.signals import worker_init
from django.db import connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "thumbsite.settings")

app = Celery("thumbsite")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

WORKER_DATABASE_TIMEOUT = 60


@worker_init.connect
def _shorten_database_timeout(**_: object) -> None:
    """A MySQL machine that vanishes must not hold a worker's slot for an hour."""
    if "DATABASE_TIMEOUT" not in os.environ:
        connection.close()
        connection.settings_dict["OPTIONS"]["read_timeout"] = WORKER_DATABASE_TIMEOUT
