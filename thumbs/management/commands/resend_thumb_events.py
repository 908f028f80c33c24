from datetime import date, datetime, time
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from thumbs.events import deliver_due, destinations, outbox, resending
from thumbs.management.base import ThumbsCommand
from thumbs.management.reporting import plain_errors
from thumbs.models import DeadLetter


class Command(ThumbsCommand):
    help = "Send again the events that became dead letters."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "destination", nargs="?", choices=destinations.NAMES, help="By default, all in use."
        )
        parser.add_argument(
            "--since",
            type=date.fromisoformat,
            metavar="YYYY-MM-DD",
            help="Only the letters of this day and later.",
        )

    @plain_errors()
    def handle(
        self, *, destination: str | None, since: date | None, verbosity: int, **options: Any
    ) -> None:
        letters = DeadLetter.objects.all()
        if destination:
            if destination not in outbox.in_use():
                raise CommandError(f"The {destination} is not in use.")
            letters = letters.filter(resending.resendable([destination]))
        if since:
            start = datetime.combine(since, time(), timezone.get_default_timezone())
            letters = letters.filter(created_at__gte=start)
        queued = resending.resend(letters)
        delivered = deliver_due()
        if verbosity:
            self.stdout.write(f"Events queued again: {queued:,}. Delivered so far: {delivered:,}.")
