"""The WSGI application."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "thumbsite.settings")
os.environ.setdefault("DATABASE_TIMEOUT", "3")  # No request has a reason to wait longer.
django.setup(set_prefix=False)

from thumbsite.handlers import Handler  # noqa: E402

application = Handler()
