from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import CommandError, CommandParser

from thumbs.conf import conf
from thumbs.management.base import ThumbsCommand
from thumbs.management.reporting import plain_errors, progress
from thumbs.redis.client import urls
from thumbs.sync.reshard import reshard


class Command(ThumbsCommand):
    help = (
        "Change the number of shards to THUMBS_SHARDS, and perhaps move to another Redis. Stop the "
        "web servers, workers and beat, then run it with the new settings. It is safe to run again."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--from-url", metavar="URL", help="the old REDIS_URL, if it changes")

    @plain_errors()
    def handle(self, *, from_url: str | None, verbosity: int, **options: Any) -> None:
        try:
            old = None if from_url is None else urls.parse(from_url, name="--from-url")
        except ImproperlyConfigured as error:
            raise CommandError(error) from error
        with progress("changes", verbosity) as advance:
            old_count = reshard(old_cache=old.cache() if old else None, progress=advance)
        if verbosity:
            before = "unchanged" if old_count in {None, conf().shards} else f"it was {old_count}"
            self.stdout.write(
                f"The number of shards is {conf().shards} ({before}). "
                "Start every process with these settings."
            )
