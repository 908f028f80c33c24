from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import CommandError, CommandParser
from django.test import override_settings

from thumbs.management.base import ThumbsCommand
from thumbs.management.reporting import plain_errors, progress
from thumbs.ops import jobs
from thumbs.redis.client import urls
from thumbs.sync.leaving import leave_redis


class Command(ThumbsCommand):
    help = (
        "Store the changes that wait in Redis, and let the database take likes without it. Stop "
        "every process that uses Redis first. It is safe to run again."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group()
        source.add_argument("--from-url", metavar="URL", help="the Redis, if no setting names it")
        source.add_argument(
            "--redis-is-lost", action="store_true", help="give up the changes that wait there"
        )

    @plain_errors()
    def handle(self, *, from_url: str | None, verbosity: int, **options: Any) -> None:
        try:
            cache = urls.parse(from_url, name="--from-url").cache() if from_url else None
        except ImproperlyConfigured as error:
            raise CommandError(error) from error
        with progress("changes", verbosity) as advance:
            leave_redis(cache=cache, lost=options["redis_is_lost"], progress=advance)
        with override_settings(THUMBS_CACHE=None):
            jobs.sync_all()  # Deletions and removals that were under way.
        if verbosity:
            self.stdout.write(
                "The database is in direct mode. Start every process with THUMBS_CACHE = None."
            )
