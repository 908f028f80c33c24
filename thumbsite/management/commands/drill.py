import shutil
import signal
import tempfile
from pathlib import Path
from typing import Any

import httpx
from django.core.management.base import BaseCommand, CommandError, CommandParser

from thumbsite.dev.databases import DATABASES
from thumbsite.dev.process import StartError
from thumbsite.dev.waiting import GaveUp
from thumbsite.drill.faults import FAULTS
from thumbsite.drill.rounds import Result, drill
from thumbsite.drill.stack import DrillError

SHORT_SYNC_SECONDS = 1
COLUMNS = (
    "Fault",
    "Acknowledged",
    "503 or no answer",
    "Lost",
    "Doubled",
    "Writes back (s)",
    "Sync back (s)",
    "Verdict",
)


class Command(BaseCommand):
    help = (
        "Break a private copy of the service under load, and count the likes lost or doubled. "
        "It never touches the configured servers."
    )
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        names = [fault.name for fault in FAULTS]
        parser.add_argument("--database", choices=DATABASES, default="mysql", help="default: mysql")
        parser.add_argument("--short", action="store_true", help="a few faults, a sync each second")
        parser.add_argument(
            "--only", nargs="+", choices=names, metavar="NAME", help=f"of: {', '.join(names)}"
        )

    def handle(self, *, short: bool, only: list[str] | None, database: str, **options: Any) -> None:
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.default_int_handler)  # Leave no server behind.
        faults = [f for f in FAULTS if (f.name in only if only else f.short or not short)]
        if strays := [f.name for f in faults if only and f.database not in {None, database}]:
            raise CommandError(f"{strays[0]} needs another --database.")
        faults = [f for f in faults if f.database in {None, database}]
        folder = Path(tempfile.mkdtemp(prefix="thumbsite-drill-"))
        kept = f"The logs and the data are in {folder}"
        self.row(*COLUMNS)
        self.row("---", *["--:"] * (len(COLUMNS) - 2), "---")
        failed = []
        try:
            for result in drill(
                faults,
                folder,
                sync_seconds=SHORT_SYNC_SECONDS if short else None,
                database=database,
            ):
                self.report(result)
                if result.failures:
                    failed.append(result.fault)
        except (DrillError, StartError, GaveUp, httpx.HTTPError) as error:
            raise CommandError(f"{error}\n{kept}") from error
        except KeyboardInterrupt:
            raise CommandError(f"Interrupted. {kept}") from None
        if failed:
            raise CommandError(f"Failed: {', '.join(failed)}. {kept}")
        shutil.rmtree(folder)

    def report(self, result: Result) -> None:
        counts = (result.acknowledged, result.unacknowledged, result.lost, result.doubled)
        passed = "ok, within the guarantees" if result.lost else "ok"
        self.row(
            result.fault,
            *(f"{count:,}" for count in counts),
            f"{result.writes_after:.1f}",
            f"{result.sync_after:.1f}",
            f"FAILED: {'; '.join(result.failures)}" if result.failures else passed,
        )

    def row(self, *cells: str) -> None:
        self.stdout.write(f"| {' | '.join(cells)} |")
        self.stdout.flush()
