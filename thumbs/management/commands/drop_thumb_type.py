from typing import Any

from django.core.management.base import CommandError, CommandParser

from thumbs.management.base import ThumbsCommand
from thumbs.management.reporting import plain_errors
from thumbs.ops import jobs, stored_types
from thumbs.registry import all_types


class Command(ThumbsCommand):
    help = "Delete all likes of a type that is no longer registered. It cannot be undone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("type")

    @plain_errors()
    def handle(self, *, type: str, verbosity: int, **options: Any) -> None:
        if any(each.name == type for each in all_types()):
            raise CommandError(f"The type {type!r} is registered, so its likes are in use.")
        jobs.sync_all()
        items = stored_types.drop(type)
        jobs.sync_all()
        if verbosity:
            self.stdout.write(f"Items whose likes were deleted: {items:,}.")
