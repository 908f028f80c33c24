"""The files in deploy/, and the programs that read them."""

import socket
from pathlib import Path

import pytest

from thumbsite.dev.process import Process, StartError
from thumbsite.dev.servers import find_program

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"


def program(name):
    try:
        return str(find_program(name))
    except StartError:
        pytest.skip(f"{name} is not on PATH.")


class Listener(Process):
    """A server that is ready once its loopback port takes a connection."""

    def __init__(self, name, folder, command, *, port, env=None):
        super().__init__(name, folder, command, env=env)
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
