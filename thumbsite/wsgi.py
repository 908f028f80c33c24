"""The WSGI application."""

import gc
import os
from wsgiref.types import WSGIApplication

import django
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "thumbsite.settings")
django.setup(set_prefix=False)

from thumbsite import subpath  # noqa: E402
from thumbsite.db import timeouts  # noqa: E402
from thumbsite.handlers import Handler  # noqa: E402
from thumbsite.logs import with_access_log  # noqa: E402
from thumbsite.metrics.endpoint import with_metrics  # noqa: E402

timeouts.for_web()
application: WSGIApplication = Handler()
if settings.METRICS_TOKEN:
    application = with_metrics(application, token=settings.METRICS_TOKEN)
if settings.LOG_FORMAT == "json":
    application = with_access_log(application)
if settings.FORCE_SCRIPT_NAME:
    application = subpath.under(settings.FORCE_SCRIPT_NAME, application)

gc.freeze()  # A full collection would stall requests to walk all that was loaded above.
