from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser

from thumbs.management.reporting import plain_errors
from users import service_keys


class Command(BaseCommand):
    help = "Make a service key and print it. It cannot be shown again. Revoke it in the admin."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="who or what will use the key")

    @plain_errors()
    def handle(self, *, name: str, **options: Any) -> None:
        try:
            secret, _ = service_keys.create(name)
        except ValidationError as error:
            raise CommandError(f"name: {' '.join(error.messages)}") from None
        self.stdout.write(secret)
