import sys
from argparse import ArgumentTypeError
from io import TextIOWrapper
from os import fstat
from pathlib import Path
from typing import Any, BinaryIO
from zoneinfo import ZoneInfo, available_timezones

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from thumbs.db.outages import OUTAGES, describe
from thumbs.management.reporting import plain_errors
from thumbs.transfer.clock import Clock
from thumbs.transfer.files import BadFile
from thumbs.transfer.importing import import_likes


def zone(name: str) -> ZoneInfo:
    if name not in available_timezones():
        raise ArgumentTypeError(f"{name!r} is not a time zone such as UTC or Europe/Berlin.")
    return ZoneInfo(name)


class Command(BaseCommand):
    help = (
        "Import likes from CSV or JSON Lines with the columns user, type, id and liked_at. "
        "It is safe beside live traffic, and safe to run again."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="a path, or - for standard input")
        parser.add_argument(
            "--dry-run", action="store_true", help="check every row, and change nothing"
        )
        parser.add_argument(
            "--external-users", action="store_true", help="read each user as ext:<user>"
        )
        parser.add_argument(
            "--exact-ids", action="store_true", help="take ids such as NULL or 1.0 as real ones"
        )
        parser.add_argument(
            "--restore",
            action="store_true",
            help="also bring back likes that were taken back since",
        )
        parser.add_argument("--timezone", type=zone, help="the zone of times that name none")
        parser.add_argument(
            "--time-format",
            help="a strptime pattern, such as '%%d/%%m/%%Y %%H:%%M', for times that are neither "
            "ISO 8601 nor epoch times",
        )

    @plain_errors()
    def handle(self, *, file: str, dry_run: bool, **options: Any) -> None:
        try:
            with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
                good, bad = self._import(source, dry_run=dry_run, **options)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        except BadFile as error:
            raise CommandError(error) from error
        except OUTAGES as error:
            raise CommandError(f"{describe(error)}\nThe import is safe to run again.") from error
        if not good and not bad:
            self.stdout.write("The file has no rows. Nothing was changed.")
            return
        outcome = "Nothing was changed." if dry_run else "All good rows are stored."
        self.stdout.write(f"Good rows: {good:,}. Bad rows: {bad:,}. {outcome}")
        if bad:
            raise CommandError("Correct the bad rows listed above, and run the import again.")

    def _import(self, source: BinaryIO, *, dry_run: bool, **options: Any) -> tuple[int, int]:
        # Every valid cell is ASCII, so a stray byte spoils at most the row that it is in.
        lines = TextIOWrapper(source, encoding="utf-8-sig", errors="replace")
        batches = import_likes(
            lines,
            clock=Clock(options["timezone"], options["time_format"]),
            all_external=options["external_users"],
            exact=options["exact_ids"],
            restore=options["restore"],
            dry_run=dry_run,
        )
        size = fstat(source.fileno()).st_size if source.seekable() else None
        hidden = None if options["verbosity"] else True  # None shows it on a terminal only.
        good = bad = 0
        with tqdm(
            total=size, unit="B" if size else " rows", unit_scale=True, disable=hidden
        ) as bar:
            for batch in batches:
                good, bad = good + batch.good, bad + len(batch.problems)
                bar.clear()
                for line, cause in batch.problems:
                    self.stderr.write(f"line {line}: {cause}")
                bar.update((source.tell() if size else good + bad) - bar.n)
        return good, bad
