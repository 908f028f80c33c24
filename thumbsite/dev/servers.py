"""A private Redis, and what all private servers share. Nothing here needs Django."""

import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import redis

from thumbsite.dev.home import IMPORT_ROOT
from thumbsite.dev.process import Process, StartError, make_private_folder

CONDA_PROGRAMS = IMPORT_ROOT / ".conda" / "bin"  # Where scripts/run installs them without apt.


def find_program(*names: str, also: Sequence[Path] = (), package: str = "") -> Path:
    """Find any of `names`. The earliest folder on PATH wins, and `also` comes last."""
    for folder in [*os.get_exec_path(), str(CONDA_PROGRAMS), "/usr/sbin", *map(str, also)]:
        for name in names:
            if path := shutil.which(name, path=folder):
                return Path(path)
    raise StartError(
        f"Cannot find {' or '.join(names)} on PATH. Install it with your package manager "
        f"(on Debian: apt-get install {package or names[0]})."
    )


def socket_path(folder: Path, name: str = "socket") -> Path:
    """Choose a socket address that is always the same for `folder`.

    It has to fit in a URL and in about 100 bytes, so a deep or oddly named folder gets a stand-in.
    """
    if not re.fullmatch(r"[\w./-]{1,92}", str(folder / name), re.ASCII):
        digest = hashlib.sha256(bytes(folder)).hexdigest()[:16]
        folder = Path(f"/tmp/thumbsite-{os.geteuid()}-{digest}")
    return folder / name


class Redis(Process):
    """Redis or Valkey on a socket in a private folder, or with `port` on loopback with a password.

    `options` add to the configuration or replace parts of it: `{"maxmemory": "20mb"}`. Members of
    a cluster or a replica set need the same `password`. With `durable=False` nothing is saved.
    """

    def __init__(
        self,
        folder: Path,
        *,
        durable: bool = True,
        port: int | None = None,
        password: str | None = None,
        options: Mapping[str, str] | None = None,
    ) -> None:
        folder = folder.resolve()
        self.port = port
        self.password = password or secrets.token_hex(16)
        self.socket = socket_path(folder)
        self.config = folder / "redis.conf"
        self.options = {
            "appendonly": "yes" if durable else "no",
            "appendfsync": "always",
            "auto-aof-rewrite-min-size": "256mb",  # At the default, it would fork every 10 s.
            "save": '""',
            "maxmemory-policy": "volatile-lru",
        }
        if port:
            self.url = f"redis://:{self.password}@127.0.0.1:{port}/0"
            self.options |= {
                "bind": "127.0.0.1",
                "port": str(port),
                "requirepass": self.password,
                "masterauth": self.password,
            }
        else:
            self.url = f"unix://{self.socket}"
            self.options |= {"port": "0", "unixsocket": str(self.socket)}
        self.options |= options or {}
        program = find_program("redis-server", "valkey-server")
        super().__init__("redis", folder, [str(program), str(self.config), "--dir", str(folder)])

    def connect(self) -> redis.Redis:
        return redis.Redis.from_url(self.url, socket_timeout=10)

    def is_ready(self) -> bool:
        try:
            with self.connect() as client:
                return bool(client.ping())
        except redis.RedisError:
            return False

    def start(self, *, wait: bool = True) -> None:
        make_private_folder(self.folder)
        make_private_folder(self.socket.parent)
        # A file, because every user can read a command line and the password in it.
        self.config.write_text("".join(f"{name} {value}\n" for name, value in self.options.items()))
        super().start(wait=wait)
