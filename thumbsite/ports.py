"""Checks on the address that the web server listens on."""

import os
import socket
import time
from argparse import ArgumentTypeError

from django.core.management.base import CommandError

PATIENCE_SECONDS = 1  # A server that was just killed holds its port for a moment.


def port_number(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise ArgumentTypeError("must be a number from 1 to 65535")
    return int(text)


def require_free_port(host: str, port: int) -> None:
    """Refuse a port in use. Granian would share it with another Granian, and split the traffic."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            if time.monotonic() > deadline:
                cause = os.strerror(error.errno or 0)
                raise CommandError(
                    f"Cannot listen on port {port} of {host}: {cause}. Choose another with --port."
                ) from error
            time.sleep(0.05)
        else:
            return
