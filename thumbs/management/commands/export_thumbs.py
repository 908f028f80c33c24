from typing import Any

from django.core.management.base import CommandError, CommandParser

from thumbs.db.outages import OUTAGES, describe
from thumbs.management.base import ThumbsCommand
from thumbs.management.reporting import plain_errors
from thumbs.ops import jobs
from thumbs.transfer import exporting, writing

FORMATS = {"csv": writing.as_csv, "jsonl": writing.as_json}


class Command(ThumbsCommand):
    help = "Write every like to standard output, in a form that import_thumbs reads."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=FORMATS, default="csv")
        parser.add_argument(
            "--stored-only",
            action="store_true",
            help="leave out the changes that wait in Redis, for when Redis is down",
        )

    @plain_errors()
    def handle(self, *, stored_only: bool, **options: Any) -> None:
        text_of = FORMATS[options["format"]]
        try:
            if not stored_only:
                jobs.sync_all()
        except OUTAGES as error:
            raise CommandError(
                f"{describe(error)}\nNothing was exported, as the pending changes could not be "
                "stored first. --stored-only leaves them out."
            ) from error
        try:
            columns = exporting.columns()
            if text_of is writing.as_csv:
                self.stdout.write(",".join(columns))
            for page in exporting.pages(len(columns)):
                self.stdout.write(text_of(page), ending="")
            self.stdout.flush()
        except OUTAGES as error:
            raise CommandError(f"{describe(error)}\nThe export is incomplete.") from error
        except OSError as error:
            raise CommandError(f"{error.strerror}. The export is incomplete.") from error
