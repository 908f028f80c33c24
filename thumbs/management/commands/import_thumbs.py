import sys
from argparse import ArgumentTypeError
from collections import Counter
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from os import fstat
from pathlib import Path
from time import time
from typing import Any, BinaryIO
from zoneinfo import ZoneInfo, available_timezones

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from thumbs.db.outages import OUTAGES, describe
from thumbs.management.base import ThumbsCommand
from thumbs.management.reporting import plain_errors
from thumbs.transfer.clock import Clock
from thumbs.transfer.files import BadRow
from thumbs.transfer.importing import import_likes, type_named
from thumbs.transfer.layout import COLUMNS, BadFile, Layout

SHOWN = 3  # Rows of each cause.


def zone(name: str) -> ZoneInfo:
    if name not in available_timezones():
        raise ArgumentTypeError(f"{name!r} is not a time zone such as UTC or Europe/Berlin.")
    return ZoneInfo(name)


def encoding(name: str) -> str:
    try:
        return TextIOWrapper(BytesIO(), name).encoding
    except LookupError:
        raise ArgumentTypeError(f"{name!r} is not an encoding such as utf-16 or gbk.") from None


def pairs(text: str) -> dict[str, str]:
    """Read `a=b,c=d`."""
    split = [each.partition("=") for each in text.split(",")]
    found = {left.strip(): right.strip() for left, _, right in split}
    if len(found) < len(split) or not all([*found, *found.values()]):
        raise ArgumentTypeError("Write it as a=b,c=d, with nothing twice on the left.")
    return found


def columns(text: str) -> dict[str, str]:
    found = pairs(text)
    if strays := [name for name in found if name not in COLUMNS]:
        raise ArgumentTypeError(
            f"{strays[0]!r} is none of {', '.join(COLUMNS)}. The file's name goes after the =."
        )
    if len({each.isdecimal() for each in found.values()}) > 1:
        raise ArgumentTypeError("Give only names, or only numbers for a file with no header.")
    if len(set(found.values())) < len(found):
        raise ArgumentTypeError("One column cannot hold two things.")
    return found


class Command(ThumbsCommand):
    help = (
        "Import likes from CSV or JSON Lines with the columns user, type, id, liked_at "
        "and perhaps reaction. It is safe beside live traffic, and safe to run again."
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
        parser.add_argument(
            "--columns",
            type=columns,
            default={},
            help="the file's own names, as in user=user_id,id=post_id,liked_at=created_at, or "
            "numbers from 1 if it has no header",
        )
        parser.add_argument("--type", default="", help="the type of every row")
        parser.add_argument(
            "--reactions", type=pairs, default={}, help="what the file's mean, as in 0=up,1=down"
        )
        parser.add_argument("--liked-at", help="now, or a time: for the rows that have none")
        parser.add_argument(
            "--encoding", type=encoding, help="such as utf-16, gbk or cp1252; default: utf-8"
        )
        parser.add_argument("--timezone", type=zone, help="the zone of times that name none")
        parser.add_argument(
            "--time-format",
            help="a strptime pattern, such as '%%d/%%m/%%Y %%H:%%M', for times that are neither "
            "ISO 8601 nor epoch times",
        )

    @plain_errors()
    def handle(self, *, file: str, dry_run: bool, **options: Any) -> None:
        options |= {"layout": _layout(options), "clock": _clock(options)}
        try:
            with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
                good, bad = self._import(source, dry_run=dry_run, **options)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from error
        except UnicodeError as error:
            raise CommandError(
                f"The file is not {options['encoding'] or 'UTF-8'}. Name its encoding, such as "
                "--encoding utf-16, gbk or cp1252. The import is safe to run again."
            ) from error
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
            raise CommandError(
                "Correct the bad rows, and run the import again. -v 2 lists them all."
            )

    def _import(self, source: BinaryIO, *, dry_run: bool, **options: Any) -> tuple[int, int]:
        # Once the encoding is certain, a stray byte spoils at most the row that it is in.
        named = options["encoding"]
        lines = TextIOWrapper(source, named or "utf-8", "replace" if named else "strict")
        batches = import_likes(
            lines,
            clock=options["clock"],
            layout=options["layout"],
            all_external=options["external_users"],
            exact=options["exact_ids"],
            restore=options["restore"],
            dry_run=dry_run,
        )
        size = fstat(source.fileno()).st_size if source.seekable() else None
        hidden = None if options["verbosity"] else True  # None shows it on a terminal only.
        good = bad = 0
        causes: Counter[str] = Counter()
        with tqdm(
            total=size, unit="B" if size else " rows", unit_scale=True, disable=hidden
        ) as bar:
            for batch in batches:
                good, bad = good + batch.good, bad + len(batch.problems)
                bar.clear()
                for line, text, cause in batch.problems:
                    causes[cause] += 1
                    if causes[cause] <= SHOWN or options["verbosity"] > 1:
                        self.stderr.write(f"line {line}: {text}")
                bar.update((source.tell() if size else good + bad) - bar.n)
        for cause, rows in causes.most_common():
            if rows > SHOWN:
                self.stderr.write(f"{rows:,} rows in all: {cause}")
        return good, bad


def _layout(options: dict[str, Any]) -> Layout:
    if name := options["type"]:
        if "type" in options["columns"]:
            raise CommandError("Give the type by --type or by --columns, not by both.")
        try:
            type_named(name)
        except BadRow as error:
            raise CommandError(f"--type {name}: {error}") from None
    return Layout(options["columns"], name, bool(options["liked_at"]), options["reactions"])


def _clock(options: dict[str, Any]) -> Clock:
    clock, text = Clock(options["timezone"], options["time_format"]), options["liked_at"]
    if not text:
        return clock
    try:
        ms = int(time() * 1000) if text == "now" else Clock(clock.zone).ms(text)
    except BadRow as error:
        raise CommandError(f"--liked-at {text}: {error}") from None
    return replace(clock, default=ms)
