"""The WSGI application."""

import gc
import os
from wsgiref.types import WSGIApplication

import django
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "thumbsite.settings")
os.environ.setdefault("DATABASE_TIMEOUT", "3")  # No request has a reason to wait longer.
django.setup(set_prefix=False)

from thumbsite.handlers import Handler  # noqa: E402
from thumbsite.logs import with_access_log  # noqa: E402
from thumbsite.metrics.endpoint import with_metrics  # noqa: E402

application: WSGIApplication = Handler()
if settings.METRICS_TOKEN:
    application = with_metrics(application, token=settings.METRICS_TOKEN)
if settings.LOG_FORMAT == "json":
    application = with_access_log(application)

gc.freeze()  # A full collection would stall requests to walk all that was loaded above.
