"""A wall clock that some processes share, and that can be set without touching the machine's.

libfaketime 0.9.10 will not do: Redis cannot start under it, and Python's `time.sleep` fails.
"""

import atexit
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from mmap import mmap
from pathlib import Path

from thumbsite.dev.process import StartError
from thumbsite.dev.servers import find_program

_OFFSET = struct.Struct("q")


class Clock:
    def __init__(self) -> None:
        self._shared: bytearray | mmap = bytearray(_OFFSET.size)

    def install(self) -> dict[str, str]:
        """Give the variables with which a process follows this clock."""
        if sys.platform != "linux":
            raise StartError("The clock faults need Linux.")
        folder = Path(tempfile.mkdtemp(prefix="thumbsite-clock-"))
        atexit.register(shutil.rmtree, folder)
        path, library = folder / "clock", folder / "clock.so"
        path.write_bytes(self._shared)
        with path.open("r+b") as file:
            self._shared = mmap(file.fileno(), 0)
        source = Path(__file__).with_suffix(".c")
        build: list[str | Path] = [
            find_program("cc"),
            "-shared",
            "-fPIC",
            "-o",
            library,
            source,
        ]
        subprocess.run(build, check=True)
        for each in (folder, path, library):
            each.chmod(0o755)  # PostgreSQL may run as another user.
        return {"LD_PRELOAD": str(library), "DRILL_CLOCK": str(path)}

    def set(self, offset: int) -> None:
        """Put it so many seconds ahead of the machine's, in every process at once."""
        self._shared[:] = _OFFSET.pack(offset)

    @property
    def offset(self) -> int:
        return int(_OFFSET.unpack(self._shared)[0])

    def now(self) -> float:
        return time.time() + self.offset
