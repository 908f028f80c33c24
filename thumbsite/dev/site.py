"""What `dev` runs: the two stores and the application, with all their data in one folder."""

import fcntl
import json
import logging
import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from thumbsite.dev.app import BEAT, MANAGE, PYTHON, WORKER, Web
from thumbsite.dev.home import IMPORT_ROOT, current_link
from thumbsite.dev.process import Process, StartError, is_locked, make_private_folder
from thumbsite.dev.servers import MySQL, Redis
from thumbsite.ports import require_free_port

LOCK = "dev.lock"
# A command that syncs must count days, know types and queue events just as the worker does.
SHARED = ("THUMBS_", "TIME_ZONE", "BLOG_SITE")

logger = logging.getLogger(__name__)


class Site:
    def __init__(self, folder: Path, *, port: int) -> None:
        self.folder = folder.resolve()
        self.env_file = self.folder / "env.json"
        self.env = dict(os.environ)
        self.env.pop("CELERY_BROKER_URL", None)
        self.mysql = MySQL(self.folder / "mysql")
        self.redis = Redis(self.folder / "redis")
        self.worker = Process("worker", self.folder, WORKER, env=self.env, echo=True)
        self.beat = Process("beat", self.folder, BEAT, env=self.env, echo=True)
        self.web = Web(self.folder, port=port, env=self.env, echo=True)
        self.processes = [self.web, self.beat, self.worker, self.redis, self.mysql]

    @contextmanager
    def run(self) -> Iterator[str]:
        """Start everything and yield the greeting. Stop web first, then sync, the stores last."""
        with ExitStack() as stack:
            stack.enter_context(self._lock())
            for process in self.processes:
                process.kill()  # Left by a `dev` that was killed. The stores lose nothing.
            require_free_port("127.0.0.1", self.web.port)
            stack.enter_context(self.mysql)
            stack.enter_context(self.redis)
            stack.enter_context(self._publish_environment())
            self._call("migrate", [*MANAGE, "migrate", "--verbosity=0"])
            welcome = [*PYTHON, "thumbsite.dev.welcome", str(self.folder), self.web.url]
            greeting = self._call("Loading the demo data", welcome)
            stack.callback(self._sync)
            for process in (self.worker, self.beat, self.web):
                stack.enter_context(process)
            yield greeting

    def restart_dead_processes(self) -> None:
        for process in self.processes:
            if not process.running:
                logger.warning("%s died. Starting it again.", process.name)
                process.start(wait=False)

    @property
    def is_current(self) -> bool:
        """Whether commands with no settings reach this site, and not another that runs."""
        return current_link().resolve() == self.env_file

    @contextmanager
    def _lock(self) -> Iterator[None]:
        names = {path.name for path in self.folder.glob("*")} - {current_link().name}
        if names and LOCK not in names:
            raise StartError(f"{self.folder} holds other files. Choose a new or empty folder.")
        make_private_folder(self.folder)
        with (self.folder / LOCK).open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise StartError(
                    f"Thumbsite is already running on {self.folder}. "
                    "Stop it, or choose another --data-dir and --port."
                ) from None
            (self.folder / ".gitignore").write_text("*\n")
            yield

    @contextmanager
    def _publish_environment(self) -> Iterator[None]:
        """Tell the children, and commands in other terminals, where the stores are."""
        secret = self.folder / "secret-key"
        if not secret.exists():
            secret.write_text(secrets.token_urlsafe(50))
        variables = {
            **{name: value for name, value in self.env.items() if name.startswith(SHARED)},
            "DATABASE_URL": self.mysql.url,
            "REDIS_URL": self.redis.url,
            "SECRET_KEY": secret.read_text(),
        }
        self.env.update(variables)
        self.env_file.write_text(json.dumps(variables, indent=2))
        link = current_link()
        if not (link.exists() and is_locked(link.resolve().with_name(LOCK))):
            link.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(self.env_file)
        try:
            yield
        finally:
            if self.is_current:
                link.unlink()

    def _sync(self) -> None:
        try:
            self._call("sync_thumbs", [*MANAGE, "sync_thumbs"])
        except StartError:
            logger.warning("The last sync failed. Redis keeps its changes for the next start.")

    def _call(self, name: str, command: list[str]) -> str:
        result = subprocess.run(
            command, cwd=IMPORT_ROOT, env=self.env, stdout=subprocess.PIPE, text=True, check=False
        )
        if result.returncode:
            raise StartError(f"{name} failed. The cause is above.")
        return result.stdout
