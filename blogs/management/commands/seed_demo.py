from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from blogs.demo.seeding import Seeder
from blogs.demo.texts import TOPICS
from blogs.models import Blog
from thumbs.errors import Unavailable
from thumbs.management.reporting import plain_errors
from users import tokens
from users.models import User


class Command(BaseCommand):
    help = (
        "Fill an empty database with users 1…N and blogs 1…N, and with comments, likes and views."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--users", type=int, default=200, help="Default: %(default)s.")
        parser.add_argument("--blogs", type=int, default=len(TOPICS), help="Default: %(default)s.")
        parser.add_argument(
            "--tokens-file",
            type=Path,
            help="Write one token a line here, in user order, and make no comments or likes.",
        )

    @plain_errors()
    def handle(self, *, users: int, blogs: int, tokens_file: Path | None, **options: Any) -> None:
        if users < 1 or blogs < 0:
            raise CommandError("--users must be at least 1, and --blogs at least 0.")
        if User.objects.exists() or Blog.objects.exists():
            raise CommandError("The database already has users or blogs. It must be empty.")

        seeder = Seeder(users=users, blogs=blogs, quiet=not options["verbosity"])
        with transaction.atomic():
            accounts = seeder.add_users()
            seeder.add_blogs()
            if tokens_file:
                write_privately(Path(tokens_file), tokens.issue_many(accounts))
        self.stdout.write(f"Made {users:,} users and {blogs:,} blogs.")
        if settings.BLOG_SITE and not tokens_file:
            self.add_activity(seeder)

    def add_activity(self, seeder: Seeder) -> None:
        comment_ids = seeder.add_comments()
        try:
            likes = seeder.add_likes("blog", seeder.blog_ids, usual=16)
            likes += seeder.add_likes("comment", comment_ids, usual=2)
            seeder.add_views()
        except Unavailable as error:
            raise CommandError(f"The likes could not be made. {error}") from error
        self.stdout.write(f"Made {len(comment_ids):,} comments and {likes:,} likes.")
        call_command("sync_thumbs", stdout=self.stdout)


def write_privately(path: Path, lines: list[str]) -> None:
    try:
        path.touch(mode=0o600)
        if path.is_file():  # An older file may be readable by others. A pipe has no such mode.
            path.chmod(0o600)
        path.write_text("".join(f"{line}\n" for line in lines))
    except OSError as error:
        raise CommandError(f"Cannot write {path}: {error.strerror}.") from error
