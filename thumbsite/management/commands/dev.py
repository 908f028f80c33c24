import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from thumbsite.dev.databases import DATABASES
from thumbsite.dev.home import home
from thumbsite.dev.process import StartError
from thumbsite.dev.site import Site
from thumbsite.dev.waiting import GaveUp
from thumbsite.ports import port_number

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Command(BaseCommand):
    help = "Run the whole service on this machine, with a private database and Redis."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=port_number, default=8000, help="default: 8000")
        parser.add_argument("--database", choices=DATABASES, help="default: the folder's, or mysql")
        parser.add_argument("--data-dir", type=Path, default=home(), help="default: %(default)s")

    def handle(self, *, port: int, data_dir: Path, database: str | None, **options: Any) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, self.interrupt)
        try:
            with suppress(KeyboardInterrupt):
                self.run(Site(data_dir, port=port, database=database))
        except (StartError, GaveUp, OSError) as error:
            raise CommandError(error) from error
        self.say("Stopped.")

    def run(self, site: Site) -> None:
        self.say(f"Starting Thumbsite, with its data in {site.folder}")
        with site.running():
            if not site.is_current:
                self.say(
                    "Another Thumbsite is running, and commands with no settings reach that one. "
                    f"For this one, set the variables in {site.env_file}"
                )
            self.say(f"\n{site.greeting}\n\nCtrl-C stops everything.")
            while True:
                time.sleep(1)
                site.restart_dead_processes()

    def interrupt(self, *args: object) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *args: None)  # A second Ctrl-C must not leave orphans.
        raise KeyboardInterrupt

    def say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()
