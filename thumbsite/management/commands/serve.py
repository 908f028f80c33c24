import logging
import os
import sys
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connections

from thumbsite import server
from thumbsite.ports import port_number, require_free_port

logger = logging.getLogger("thumbsite.serve")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Command(BaseCommand):
    help = "Run the production web server."
    requires_system_checks = []  # They run below, once the secret key is known to be there.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--host", type=ip_address, default="127.0.0.1", help="IP address; default: 127.0.0.1"
        )
        parser.add_argument("--port", type=port_number, default=8000, help="default: 8000")
        parser.add_argument(
            "--workers",
            type=int,
            default=usable_cores(),
            help="default: one per core",
        )

    def handle(self, *, host: object, port: int, workers: int, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be at least 1.")
        self.require_secret_key()
        self.check()
        self.check_servers()
        require_free_port(str(host), port)
        logger.info("Listening on %s port %d. Workers: %d.", host, port, workers)
        server.serve(host=str(host), port=port, workers=workers)

    def require_secret_key(self) -> None:
        try:
            _ = settings.SECRET_KEY
        except ImproperlyConfigured:
            raise CommandError(
                "Set SECRET_KEY to a long random string, such as the output of: "
                "python3 -c 'import secrets; print(secrets.token_urlsafe(50))'"
            ) from None

    def check_servers(self) -> None:
        messages = checks.run_checks(tags=["thumbs_servers"], include_deployment_checks=True)
        connections.close_all()
        messages = [message for message in messages if not message.is_silenced()]
        if errors := [str(message) for message in messages if message.is_serious()]:
            raise CommandError("\n".join(errors))
        for message in messages:
            logger.log(message.level, "%s", " ".join(filter(None, [message.msg, message.hint])))
