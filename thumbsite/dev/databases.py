"""A private MySQL or PostgreSQL, reachable only through a socket in a private folder."""

import os
import pwd
import shutil
import signal
import subprocess
from abc import ABC, abstractmethod
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import MySQLdb
import psycopg
from MySQLdb.connections import Connection

from thumbsite.dev.process import Process, StartError, make_private_folder
from thumbsite.dev.servers import find_program, socket_path

DATABASE = "thumbsite"
_MARIADB = "mariadb-server-core mariadb-client-core"


class Database(Process, ABC):
    """With `durable=False` it is smaller and faster, and a crash may lose commits."""

    title: str
    LOCK_WAITS: str  # Selects a row for each transaction that waits for a lock.
    CLOCK: str  # Selects the seconds since 1970.
    data: Path
    socket: Path

    @abstractmethod
    def __init__(self, folder: Path, *, durable: bool = True) -> None: ...

    @property
    def url(self) -> str:
        return self.url_of(DATABASE)

    @abstractmethod
    def url_of(self, database: str) -> str: ...

    @abstractmethod
    def connect(self, database: str = DATABASE) -> Any:
        """Give a connection that commits each statement."""

    def query(self, sql: str, *values: object, database: str = DATABASE) -> list[tuple[Any, ...]]:
        with closing(self.connect(database)) as connection:
            cursor = connection.cursor()
            cursor.execute(sql, values or None)
            return list(cursor.fetchall()) if cursor.description else []

    def is_ready(self) -> bool:
        try:
            self.connect().close()
        except (MySQLdb.OperationalError, psycopg.OperationalError):
            return False
        return True

    def _create(self, command: list[str], **options: Any) -> None:
        result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        if result.returncode:
            raise StartError(f"Cannot create a database in {self.folder}.\n{result.stderr}")


class MySQL(Database):
    """MySQL or MariaDB."""

    title = "MySQL"
    LOCK_WAITS = "SELECT 1 FROM information_schema.innodb_trx WHERE trx_state = 'LOCK WAIT'"
    CLOCK = "SELECT UNIX_TIMESTAMP()"

    def __init__(self, folder: Path, *, durable: bool = True) -> None:
        folder = folder.resolve()
        self.program = find_program("mariadbd", "mysqld", package=_MARIADB)
        self.is_mariadb = self.program.name == "mariadbd"
        self.data = folder / "data"
        self.socket = socket_path(folder)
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
        Process.__init__(self, "mysql", folder, command)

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
                str(find_program("mariadb-install-db", package=_MARIADB)),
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
        self._create(command, cwd=self.folder)
        draft.rename(self.data)


class PostgreSQL(Database):
    """It refuses to run as root, so root runs it as the user `postgres`, or else as `nobody`."""

    title = "PostgreSQL"
    LOCK_WAITS = "SELECT 1 FROM pg_locks WHERE NOT granted"
    CLOCK = "SELECT extract(epoch FROM now())::float"
    stop_signal = signal.SIGINT  # At SIGTERM it would wait for its clients to leave.

    def __init__(self, folder: Path, *, durable: bool = True) -> None:
        folder = folder.resolve()
        debians = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self.program = find_program("postgres", also=debians, package="postgresql").resolve()
        self.data = folder / "data"
        self._unsafe = [] if durable else ["fsync", "synchronous_commit"]
        self.account = _account() if os.geteuid() == 0 else None
        self.socket = socket_path(self.data, name=".s.PGSQL.5432")
        settings = {
            "listen_addresses": "",
            "port": 5432,  # It only names the socket. PGPORT must not.
            "timezone": "UTC",
            "unix_socket_directories": "."
            if self.socket.parent == self.data
            else self.socket.parent,
            "dynamic_shared_memory_type": "mmap",  # In its folder, so that a kill leaks none.
            "max_connections": 500,
            "shared_buffers": "512MB" if durable else "64MB",
            "wal_level": "minimal",  # It has no replica, as MySQL has no binary log.
            "max_wal_senders": 0,
            "max_wal_size": "2GB",
        }
        options = (f"--{name}={value}" for name, value in settings.items())
        command = self._command("postgres", *options, descriptor=0)  # Any other may be taken.
        Process.__init__(self, "postgres", folder, command)
        self.spawning = self._inside(self.data)

    def url_of(self, database: str) -> str:
        return f"postgres://postgres@/{database}?host={self.socket.parent}&port=5432"

    def connect(self, database: str = DATABASE) -> psycopg.Connection[Any]:
        return psycopg.connect(
            self.url_of(database),
            autocommit=True,
            connect_timeout=2,
            cursor_factory=psycopg.ClientCursor,
        )

    def start(self, *, wait: bool = True) -> None:
        make_private_folder(self.folder)
        if not self.data.exists():
            self._initialise()
        self._hand_over(self.socket.parent)
        self.kill()
        # It would take a killed server that nobody has reaped yet for the owner of these.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        Path(f"{self.socket}.lock").unlink(missing_ok=True)
        super().start(wait=wait)

    def send_signal(self, number: int) -> None:
        """Each of its children leads a group of its own. Only Linux lists them."""
        if not self.exists:
            return
        super().send_signal(signal.SIGSTOP)  # So that it starts and reaps none meanwhile.
        with suppress(OSError):
            for child in Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split():
                with suppress(ProcessLookupError):
                    os.kill(int(child), number)
        super().send_signal(number)
        if number != signal.SIGSTOP:
            super().send_signal(signal.SIGCONT)

    def _initialise(self) -> None:
        """Build the data folder under another name, so that a crash leaves no half of one."""
        draft = self.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        self._hand_over(draft)
        access, text = ["--username=postgres", "--auth=trust"], ["--encoding=UTF8", "--locale=C"]
        self._create(self._command("initdb", *access, *text, "--no-sync"), **self._inside(draft))
        switches = (f"ALTER SYSTEM SET {name} = off" for name in self._unsafe)
        self._create(
            self._command("postgres", "--single"),
            input="\n".join([f"CREATE DATABASE {DATABASE}", *switches, ""]),
            **self._inside(draft),
        )
        draft.rename(self.data)

    def _command(self, name: str, *options: str, descriptor: int = 9) -> list[str]:
        """Give a command for the data in the working folder.

        The other user may not pass through root's folders, so it gets this one as an open file.
        """
        command = [str(self.program.with_name(name)), *options, "-D"]
        if not self.account:
            return [*command, "."]
        return ["sh", "-c", f'exec "$@" /proc/self/fd/{descriptor} {descriptor}<.', "sh", *command]

    def _hand_over(self, folder: Path) -> None:
        if not self.account:
            make_private_folder(folder)
        elif not folder.exists() or folder.lstat().st_uid != self.account.pw_uid:
            make_private_folder(folder)
            os.chown(folder, self.account.pw_uid, self.account.pw_gid)

    def _inside(self, folder: Path) -> dict[str, Any]:
        if user := self.account:
            return {"cwd": folder, "user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        return {"cwd": folder}


DATABASES: dict[str, type[Database]] = {"mysql": MySQL, "postgres": PostgreSQL}


def _account() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")
