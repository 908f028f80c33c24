"""A private MySQL and a private Redis, each in a folder of its own. Nothing here needs Django.

with MySQL(folder / "mysql") as mysql, Redis(folder / "redis") as redis:
    env = {"DATABASE_URL": mysql.url, "REDIS_URL": redis.url}
"""

import hashlib
import os
import re
import secrets
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

import MySQLdb
import redis
from MySQLdb.connections import Connection

from thumbsite.dev.home import IMPORT_ROOT
from thumbsite.dev.process import Process, StartError, make_private_folder

DATABASE = "thumbsite"
CONDA_PROGRAMS = IMPORT_ROOT / ".conda" / "bin"  # Where scripts/run installs them without apt.


def find_program(*names: str) -> Path:
    """Find any of `names`. The earliest folder on PATH wins, and /usr/sbin comes last."""
    for folder in [*os.get_exec_path(), str(CONDA_PROGRAMS), "/usr/sbin"]:
        for name in names:
            if path := shutil.which(name, path=folder):
                return Path(path)
    raise StartError(
        f"Cannot find {' or '.join(names)} on PATH. Install it with your package manager "
        "(on Debian: apt-get install mariadb-server-core mariadb-client-core redis-server)."
    )


def socket_path(folder: Path) -> Path:
    """Choose a socket address that is always the same for `folder`.

    It has to fit in a URL and in about 100 bytes, so a deep or oddly named folder gets a stand-in.
    """
    if not re.fullmatch(r"[\w./-]{1,85}", str(folder), re.ASCII):
        digest = hashlib.sha256(bytes(folder)).hexdigest()[:16]
        folder = Path(f"/tmp/thumbsite-{os.geteuid()}-{digest}")
    return folder / "socket"


class MySQL(Process):
    """MySQL or MariaDB, reachable only through a socket in a private folder.

    With `durable=False` it is smaller and faster, and a crash may lose commits.
    """

    def __init__(self, folder: Path, *, durable: bool = True) -> None:
        folder = folder.resolve()
        self.program = find_program("mariadbd", "mysqld")
        self.is_mariadb = self.program.name == "mariadbd"
        self.data = folder / "data"
        self.socket = socket_path(folder)
        self.url = self.url_of(DATABASE)
        redo_log = "innodb-log-file-size" if self.is_mariadb else "innodb-redo-log-capacity"
        command = [
            str(self.program),
            "--no-defaults",
            *(["--user=root"] if os.geteuid() == 0 else []),
            f"--datadir={self.data}",
            f"--tmpdir={self.socket.parent}",
            f"--socket={self.socket}",
            "--skip-networking",
            *([] if self.is_mariadb else ["--mysqlx=OFF"]),
            "--skip-log-bin",
            "--character-set-server=utf8mb4",
            "--max-connections=1000",
            "--innodb-buffer-pool-size=512M",
            f"--{redo_log}={'512M' if durable else '96M'}",
            *([] if durable else ["--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0"]),
        ]
        super().__init__("mysql", folder, command)

    def url_of(self, database: str) -> str:
        return f"mysql://root@localhost/{database}?unix_socket={self.socket}"

    def connect(self, database: str = DATABASE) -> Connection:
        return MySQLdb.connect(
            unix_socket=str(self.socket),
            user="root",
            database=database,
            autocommit=True,
            connect_timeout=2,
        )

    def is_ready(self) -> bool:
        try:
            self.connect().close()
        except MySQLdb.OperationalError:
            return False
        return True

    def start(self, *, wait: bool = True) -> None:
        make_private_folder(self.folder)
        make_private_folder(self.socket.parent)
        if not self.data.exists():
            self._initialise()
        self.kill()
        # MySQL would take a killed server that nobody has reaped yet for the socket's owner.
        self.socket.with_suffix(".lock").unlink(missing_ok=True)
        super().start(wait=wait)

    def _initialise(self) -> None:
        """Build the data folder under another name, so that a crash leaves no half of one."""
        draft = self.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        script = self.folder / "create.sql"
        script.write_text(f"CREATE DATABASE {DATABASE} CHARACTER SET utf8mb4;\n")
        if self.is_mariadb:
            # This shell script splits paths at spaces, so it is given relative ones.
            command = [
                str(find_program("mariadb-install-db")),
                "--no-defaults",
                "--datadir=./draft",
                "--auth-root-authentication-method=normal",
                "--skip-name-resolve",
                "--skip-test-db",
                f"--extra-file={script.name}",
            ]
        else:
            command = [
                str(self.program),
                "--no-defaults",
                "--initialize-insecure",
                f"--datadir={draft}",
                f"--init-file={script}",
            ]
        command.append(f"--tmpdir={self.socket.parent}")
        result = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=False
        )
        if result.returncode:
            raise StartError(f"Cannot create a database in {self.folder}.\n{result.stderr}")
        draft.rename(self.data)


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
