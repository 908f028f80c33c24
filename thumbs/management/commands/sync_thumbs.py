import signal
from threading import Event
from typing import Any

from django.core.management.base import CommandError, CommandParser

from thumbs import events
from thumbs.management.base import ThumbsCommand
from thumbs.management.reporting import plain_errors, progress
from thumbs.ops import jobs, periodic, schedules
from thumbs.ops.status import MAX_LAG_SECONDS


class Command(ThumbsCommand):
    help = "Store the changes that wait in Redis, finish deletions and deliver events."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--loop",
            nargs="?",
            type=float,
            const=schedules.SYNC_SECONDS,
            metavar="SECONDS",
            help="do it every %(const)s seconds, with the alerts and the nightly compensation, "
            "in place of Celery",
        )

    @plain_errors()
    def handle(self, *, loop: float | None, verbosity: int, **options: Any) -> None:
        if loop is not None:
            self._loop(schedules.SYNC_SECONDS if loop is True else loop, verbosity)
            return
        with progress("changes", verbosity) as advance:
            stored = jobs.sync_all(progress=advance)
        delivered = events.deliver_due()
        if verbosity:
            self.stdout.write(f"Changes stored: {stored:,}. Events delivered: {delivered:,}.")

    def _loop(self, seconds: float, verbosity: int) -> None:
        if not 0 < seconds <= MAX_LAG_SECONDS / 2:
            raise CommandError(f"--loop takes more than 0 seconds, up to {MAX_LAG_SECONDS // 2}.")
        stop = Event()

        def finish(number: int, _frame: object) -> None:
            signal.signal(number, signal.SIG_DFL)  # A second one ends it at once, which is safe.
            stop.set()

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, finish)
        if verbosity:
            self.stdout.write(f"Syncing every {seconds:g} s. Stop with Ctrl-C.")
            self.stdout.flush()
        periodic.run(stop, seconds=seconds)
