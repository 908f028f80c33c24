"""The Celery application of the worker and beat."""

import os

from celery import Celery
from celery.signals import worker_init

from thumbsite.db import timeouts

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "thumbsite.settings")

app = Celery("thumbsite")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@worker_init.connect
def _shorten_database_timeout(**_: object) -> None:
    timeouts.for_worker()
