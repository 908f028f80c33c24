from typing import Any

from django.core.management.base import BaseCommand

from thumbs import events
from thumbs.management.reporting import plain_errors, progress
from thumbs.ops import jobs


class Command(BaseCommand):
    help = "Store the changes that wait in Redis, finish deletions and deliver events."

    @plain_errors()
    def handle(self, *, verbosity: int, **options: Any) -> None:
        with progress("changes", verbosity) as advance:
            stored = jobs.sync_all(progress=advance)
        delivered = events.deliver_due()
        if verbosity:
            self.stdout.write(f"Changes stored: {stored:,}. Events delivered: {delivered:,}.")
