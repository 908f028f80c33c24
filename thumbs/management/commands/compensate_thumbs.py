from typing import Any

from django.core.management.base import CommandParser

from thumbs.management.base import ThumbsCommand
from thumbs.management.reporting import plain_errors, progress
from thumbs.ops import jobs
from thumbs.registry import all_types
from thumbs.sync.compensate import Confirmed


class Command(ThumbsCommand):
    help = "Find and repair items whose rows, stored count, mirror column or live count disagree."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="Report, and change nothing.")
        parser.add_argument(
            "--delete-gone",
            action="append",
            default=[],
            choices=[each.name for each in all_types()],
            metavar="TYPE",
            help="Delete the likes of this type's missing items, however many they are.",
        )
        parser.add_argument(
            "--delete-gone-users",
            action="store_true",
            help="Delete the likes of missing users, however many they are.",
        )

    @plain_errors()
    def handle(self, *, dry_run: bool, verbosity: int, **options: Any) -> None:
        confirmed = Confirmed(options["delete_gone"], options["delete_gone_users"])
        with progress("items", verbosity) as advance:
            report = jobs.compensate(dry_run=dry_run, progress=advance, confirmed=confirmed)
        if verbosity:
            for line in (*report.examples, *report.held):
                self.stdout.write(line)
            outcome = "Drifted, and left as they are" if dry_run else "Repaired"
            self.stdout.write(f"Items checked: {report.checked:,}. {outcome}: {report.drifted:,}.")
            if report.skipped:
                self.stdout.write(f"Live counts not checked during a sync: {report.skipped:,}.")
