"""What `dev` runs: a stack that keeps its data, and that commands in other terminals can find."""

import fcntl
import json
import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from thumbsite.dev.app import PYTHON
from thumbsite.dev.databases import DATABASES
from thumbsite.dev.home import STORE_VARIABLES, current_link
from thumbsite.dev.process import StartError, is_locked, make_private_folder
from thumbsite.dev.stack import Stack

LOCK = "dev.lock"
# A command that syncs must count days, know types and queue events just as the worker does.
SHARED = (*STORE_VARIABLES, "SECRET_KEY", "THUMBS_", "TIME_ZONE", "BLOG_")

logger = logging.getLogger(__name__)


class Site(Stack):
    def __init__(self, folder: Path, *, port: int, database: str | None = None) -> None:
        stored = next((name for name in DATABASES if (folder / name / "data").exists()), None)
        if stored and database not in {None, stored}:
            raise StartError(f"{folder} holds a site on {stored}. Choose another --data-dir.")
        database = stored or database or "mysql"
        super().__init__(folder, dict(os.environ), port=port, echo=True, database=database)
        self.env.pop("CELERY_BROKER_URL", None)
        self.env_file = self.folder / "env.json"
        self.greeting = ""

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._lock(), self._publish_environment(), super().running():
            yield

    def prepare(self, cleanup: ExitStack) -> None:
        welcome = [*PYTHON, "thumbsite.dev.welcome", str(self.folder), self.web.url]
        self.greeting = self.call("Loading the demo data", welcome)
        cleanup.callback(self._sync)  # After the application has stopped, and before the stores.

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
        self.env["SECRET_KEY"] = secret.read_text()
        variables = {name: value for name, value in self.env.items() if name.startswith(SHARED)}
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
            self.manage("sync_thumbs")
        except StartError:
            logger.warning("The last sync failed. Redis keeps its changes for the next start.")
