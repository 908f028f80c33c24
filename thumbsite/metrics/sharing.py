"""How the processes of one web server add up their tallies: each keeps a file in one folder.

A dead process's file stays, so that no total goes down while the server runs.
"""

import atexit
import fcntl
import logging
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from threading import Lock, Thread

import orjson

from thumbs.ops.metrics import Row, snapshot

logger = logging.getLogger(__name__)

FOLDER_VARIABLE = "THUMBSITE_METRICS_DIR"
PREFIX = "thumbsite-metrics-"
WRITE_SECONDS = 0.2


@contextmanager
def shared_folder() -> Iterator[Path]:
    """Give the processes that start meanwhile a new folder. Remove those of killed servers."""
    for old in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError), _locked(old):
            shutil.rmtree(old)
    draft = Path(tempfile.mkdtemp())
    with _locked(draft):  # Before it has the name that other servers look for.
        folder = draft.rename(draft.with_name(PREFIX + draft.name))
        os.environ[FOLDER_VARIABLE] = str(folder)
        try:
            yield folder
        finally:
            del os.environ[FOLDER_VARIABLE]
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


class Share:
    """This process's file, which a thread keeps up to date."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / f"{token_hex(8)}.json"  # A process id could come round again.
        self._written = b""
        self._failing = False
        self._lock = Lock()
        Thread(target=self._keep_writing, name="metrics", daemon=True).start()
        atexit.register(self._write)

    def read_all(self) -> list[Row]:
        """Give the rows of every process, all from files, so that no later scrape sees less."""
        self._write()
        files = self._file.parent.glob("*.json")
        return [row for file in files for row in orjson.loads(file.read_bytes())]

    def _keep_writing(self) -> None:
        while True:
            time.sleep(WRITE_SECONDS)
            self._write()

    def _write(self) -> None:
        with self._lock:
            if (rows := orjson.dumps(snapshot())) == self._written:
                return
            draft = self._file.with_suffix(".draft")
            try:
                draft.write_bytes(rows)
                draft.replace(self._file)
            except OSError as error:
                if not self._failing:
                    logger.warning("The metrics are falling behind: %s", error)
                self._failing = True
            else:
                self._written, self._failing = rows, False
