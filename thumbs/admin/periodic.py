"""django-celery-beat's actions ask for no permission, so whoever saw the sync could disable it."""

from django.apps import apps
from django.contrib import admin

if apps.is_installed("django_celery_beat"):
    from django_celery_beat.admin import PeriodicTaskAdmin

    for name in PeriodicTaskAdmin.actions:  # In place, which covers a project's own subclass too.
        admin.action(getattr(PeriodicTaskAdmin, name), permissions=["change"])
