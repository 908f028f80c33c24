"""What the app's commands have in common."""

from django.core.management.base import BaseCommand


class ThumbsCommand(BaseCommand):
    requires_system_checks = ["thumbs"]  # The others would load all the project's views.
