from typing import Any

from django.core.management.base import BaseCommand

from thumbs.management.reporting import plain_errors, progress
from thumbs.ops import jobs


class Command(BaseCommand):
    help = (
        "Store the changes that wait in Redis, then have it load everything from MySQL again. "
        "Run it after restoring MySQL. Writes get 503 for a moment."
    )

    @plain_errors()
    def handle(self, *, verbosity: int, **options: Any) -> None:
        with progress("changes", verbosity) as advance:
            jobs.rebuild(progress=advance)
        if verbosity:
            self.stdout.write("Rebuilt. Redis will load likes from MySQL as they are asked for.")
