from typing import Any

from django.core.management.base import CommandError, CommandParser

from thumbs.events import destinations, outbox
from thumbs.management.base import ThumbsCommand
from thumbs.management.reporting import plain_errors


class Command(ThumbsCommand):
    help = "Stop queuing events for a destination that is turned off, and drop those that wait."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("destination", choices=destinations.NAMES)

    @plain_errors()
    def handle(self, *, destination: str, verbosity: int, **options: Any) -> None:
        if destination in destinations.configured():
            raise CommandError(
                f"The {destination} is still in use here. Turn it off in every process first."
            )
        dropped = outbox.retire(destination)
        if verbosity:
            self.stdout.write(f"Retired. Batches of events dropped: {dropped:,}.")
