"""The Lua scripts, which are called by their digests."""

from collections.abc import Sequence
from hashlib import sha1
from pathlib import Path
from typing import Any

Command = tuple[Any, ...]

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries the scripts inside the package; a checkout has them at its top level.
_SCRIPTS = _PACKAGE / "lua" if (_PACKAGE / "lua").is_dir() else _PACKAGE.parent / "scripts" / "lua"

_sources: dict[str, bytes] = {}


class Script:
    """A file of scripts/lua. Calling it gives the command that runs it."""

    def __init__(self, name: str) -> None:
        source = (_SCRIPTS / f"{name}.lua").read_bytes()
        self.sha = sha1(source, usedforsecurity=False).hexdigest()
        _sources[self.sha] = source

    def __call__(self, keys: Sequence[str], args: Sequence[object] = ()) -> Command:
        return ("EVALSHA", self.sha, len(keys), *keys, *args)


def by_source(command: Command) -> Command:
    """Give a script's command for a server that has forgotten the script."""
    return ("EVAL", _sources[command[1]], *command[2:])
