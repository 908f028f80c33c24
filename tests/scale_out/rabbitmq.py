"""A private RabbitMQ on loopback, with an Erlang port mapper of its own."""

import os
import secrets
import shutil
from pathlib import Path
from typing import Self

import amqp

from thumbsite.dev.process import Process, StartError, make_private_folder
from thumbsite.dev.topologies import HOST, free_ports

# Debian's command on PATH is a wrapper, which switches to the system's own node.
_PATH = os.pathsep.join(["/usr/lib/rabbitmq/bin", *os.get_exec_path()])


class RabbitMQ(Process):
    """Use it in a `with` block, whose end also stops the port mapper."""

    def __init__(self, folder: Path) -> None:
        program, epmd = (shutil.which(name, path=_PATH) for name in ("rabbitmq-server", "epmd"))
        if not (program and epmd):
            raise StartError("Cannot find RabbitMQ (on Debian: apt-get install rabbitmq-server).")
        folder = folder.resolve()
        self.port, node_port, epmd_port = free_ports(3)
        self.password = secrets.token_hex(16)
        self.url = f"amqp://thumbsite:{self.password}@{HOST}:{self.port}//"
        self.config = folder / "rabbitmq.conf"
        env = {
            "PATH": _PATH,
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "ERL_CRASH_DUMP": str(folder / "crash.dump"),
            "ERL_EPMD_ADDRESS": HOST,
            "ERL_EPMD_PORT": str(epmd_port),
            "RABBITMQ_NODENAME": "thumbsite@localhost",
            "RABBITMQ_DIST_PORT": str(node_port),
            "RABBITMQ_CONFIG_FILE": str(self.config),
            "RABBITMQ_ADVANCED_CONFIG_FILE": str(folder / "advanced.config"),
            "RABBITMQ_CONF_ENV_FILE": str(folder / "rabbitmq-env.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(folder / "data"),
            "RABBITMQ_LOG_BASE": str(folder),
            "RABBITMQ_LOGS": "-",
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": (
                "+sbwt none -kernel inet_dist_use_interface {127,0,0,1}"
            ),
        }
        # Left to itself, Erlang starts a port mapper that outlives it.
        self._epmd = Process("epmd", folder, [epmd], env=env)
        super().__init__("rabbitmq", folder, [program], env=env)

    def __enter__(self) -> Self:
        try:
            return super().__enter__()
        except BaseException:
            self._epmd.kill()
            raise

    def __exit__(self, *exc_info: object) -> None:
        self.kill()
        self._epmd.kill()

    def is_ready(self) -> bool:
        try:
            with amqp.Connection(f"{HOST}:{self.port}", "thumbsite", self.password):
                return True
        except (OSError, amqp.AMQPError):
            return False

    def start(self, *, wait: bool = True) -> None:
        make_private_folder(self.folder)
        self.config.write_text(
            f"listeners.tcp.1 = {HOST}:{self.port}\n"
            f"default_user = thumbsite\ndefault_pass = {self.password}\n"
        )
        if not self._epmd.running:
            self._epmd.start()
        super().start(wait=wait)
