"""A long-running child process that can be stopped, killed and started again."""

import fcntl
import os
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, Self

from thumbsite.dev.home import IMPORT_ROOT
from thumbsite.dev.waiting import GaveUp, wait_for

START_SECONDS = 120
STOP_SECONDS = 30


class StartError(Exception):
    """A process cannot start. The message tells the user why."""


class Process:
    """A command in a process group of its own, so that Ctrl-C reaches only its parent.

    It inherits a lock on `<folder>/<name>.pid`. While the lock is held the id in that file has not
    been reused, which makes it safe to end a process whose parent was killed.
    Output goes to `<folder>/<name>.log`, or with `echo` to this process's own output.
    """

    stop_signal = signal.SIGTERM

    def __init__(
        self,
        name: str,
        folder: Path,
        command: Sequence[str],
        *,
        env: Mapping[str, str] | None = None,
        echo: bool = False,
    ) -> None:
        self.name = name
        self.folder = folder.resolve()
        self.command = list(command)
        self.env = env
        self.echo = echo
        self.spawning: dict[str, Any] = {"cwd": IMPORT_ROOT}  # Popen's options.
        self.log = self.folder / f"{name}.log"
        self._pid_file = self.folder / f"{name}.pid"
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    @property
    def pid(self) -> int:
        """The id of the process, and of its group."""
        return self._child.pid if self._child else int(self._pid_file.read_text())

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def exists(self) -> bool:
        """Whether there may be something to signal, of this run or of an earlier one."""
        return self._child is not None or is_locked(self._pid_file)

    def is_ready(self) -> bool:
        return True

    def start(self, *, wait: bool = True) -> None:
        """Start the process, in place of whatever is left of an earlier run."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.kill()
        with (
            self._pid_file.open("w") as pid_file,
            nullcontext() if self.echo else self.log.open("ab") as output,
        ):
            fcntl.flock(pid_file, fcntl.LOCK_EX)
            self._child = subprocess.Popen(
                self.command,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[pid_file.fileno()],
                start_new_session=True,
                **self.spawning,
            )
            pid_file.write(str(self._child.pid))
        if wait:
            self.wait_until_ready()

    def wait_until_ready(self) -> None:
        with suppress(GaveUp):
            wait_for(lambda: not self.running or self.is_ready(), seconds=START_SECONDS)
            if self.running:
                return
        lines = [] if self.echo else self.log.read_text(errors="replace").splitlines()
        raise StartError("\n".join([f"{self.name} did not start.", *lines[-10:]]))

    def send_signal(self, number: int) -> None:
        """Signal the process and its children, for instance with SIGSTOP or SIGCONT."""
        if self.exists:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, number)

    def stop(self) -> None:
        """Let the process finish its work and exit. Kill it if that takes too long."""
        if self._child and self.running:
            self.send_signal(signal.SIGCONT)
            self._child.send_signal(self.stop_signal)
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(STOP_SECONDS)
        self.kill()

    def kill(self) -> None:
        """`kill -9` the process and its children, and wait until they are gone."""
        self.send_signal(signal.SIGKILL)
        if self._child:
            self._child.wait()
            self._child = None
        failure = f"A child of an earlier {self.name} still holds {self._pid_file}."
        wait_for(lambda: not is_locked(self._pid_file), failure, seconds=STOP_SECONDS)


def is_locked(path: Path) -> bool:
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


def make_private_folder(folder: Path) -> None:
    """Create a folder that no other user can enter, or close an existing one to them."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.lstat().st_uid != os.geteuid():
        raise StartError(f"{folder} belongs to another user.")
    folder.chmod(0o700)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
