"""A wall clock that some processes share, and that can be set without touching the machine's.

libfaketime 0.9.10 will not do: Redis cannot start under it, and Python's `time.sleep` fails.
"""

import struct
import subprocess
import sys
import time
from mmap import mmap
from pathlib import Path

from thumbsite.dev.process import StartError
from thumbsite.dev.servers import find_program

_OFFSET = struct.Struct("q")


class Clock:
    def __init__(self, folder: Path) -> None:
        self._shared: bytearray | mmap = bytearray(_OFFSET.size)
        self._file, self._library = folder / "clock", folder / "clock.so"

    def install(self) -> dict[str, str]:
        """Give the variables with which a process follows this clock."""
        if sys.platform != "linux":
            raise StartError("The clock faults need Linux.")
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_bytes(self._shared)
        with self._file.open("r+b") as file:
            self._shared = mmap(file.fileno(), 0)
        source = Path(__file__).with_suffix(".c")
        build: list[str | Path] = [
            find_program("cc"),
            "-shared",
            "-fPIC",
            "-o",
            self._library,
            source,
        ]
        subprocess.run(build, check=True)
        return {"LD_PRELOAD": str(self._library), "DRILL_CLOCK": str(self._file)}

    def set(self, offset: int) -> None:
        """Put it so many seconds ahead of the machine's, in every process at once."""
        self._shared[:] = _OFFSET.pack(offset)

    @property
    def offset(self) -> int:
        return int(_OFFSET.unpack(self._shared)[0])

    def now(self) -> float:
        return time.time() + self.offset
