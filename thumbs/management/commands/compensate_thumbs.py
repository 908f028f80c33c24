from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from thumbs.management.reporting import plain_errors, progress
from thumbs.ops import jobs


class Command(BaseCommand):
    help = "Find and repair items whose rows, stored count, mirror column or live count disagree."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="Report, and change nothing.")

    @plain_errors()
    def handle(self, *, dry_run: bool, verbosity: int, **options: Any) -> None:
        with progress("items", verbosity) as advance:
            report = jobs.compensate(dry_run=dry_run, progress=advance)
        if verbosity:
            for example in report.examples:
                self.stdout.write(example)
            outcome = "Drifted, and left as they are" if dry_run else "Repaired"
            self.stdout.write(f"Items checked: {report.checked:,}. {outcome}: {report.drifted:,}.")
            if report.skipped:
                self.stdout.write(f"Live counts not checked during a sync: {report.skipped:,}.")
