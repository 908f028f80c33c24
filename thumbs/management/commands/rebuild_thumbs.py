from typing import Any

from django.core.management.base import CommandParser

from thumbs.conf import conf
from thumbs.management.base import ThumbsCommand
from thumbs.management.reporting import plain_errors, progress
from thumbs.ops import jobs
from thumbs.sync import adoption
from thumbs.sync.cursors import check_shard_count


class Command(ThumbsCommand):
    help = (
        "Store the changes that wait in Redis, then have it load everything again. "
        "Run it after restoring the database. Writes get 503 for a moment."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--adopt",
            action="store_true",
            help="take over a Redis that belongs to another database",
        )

    @plain_errors()
    def handle(self, *, adopt: bool, verbosity: int, **options: Any) -> None:
        if adopt and not conf().direct and (found := adoption.survey()):
            check_shard_count()
            fate = (
                "This database is a copy of that one, so they are stored here."
                if found.is_copy
                else "They are not this database's, so they become dead letters."
            )
            self.stdout.write(
                f"This Redis belongs to the database {found.owner}. "
                f"Changes that wait in it: {found.waiting:,}. {fate if found.waiting else ''}"
            )
            adoption.adopt(found)
        with progress("changes", verbosity) as advance:
            jobs.rebuild(progress=advance)
        if verbosity:
            self.stdout.write(
                "Rebuilt. Redis will load likes from the database as they are asked for."
            )
