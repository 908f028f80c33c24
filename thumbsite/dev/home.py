"""Where `dev` keeps its data, and how other commands find its servers."""

import json
import os
from pathlib import Path

IMPORT_ROOT = Path(__file__).resolve().parents[2]  # The checkout, or site-packages.
STORE_VARIABLES = ("DATABASE_URL", "REDIS_URL")


def home() -> Path:
    """The default data folder: `.thumbsite` in the checkout, or else in the user's home."""
    if folder := os.environ.get("THUMBSITE_HOME"):
        return Path(folder).resolve()
    in_checkout = (IMPORT_ROOT / "scripts" / "lua").is_dir()
    return (IMPORT_ROOT if in_checkout else Path.home()) / ".thumbsite"


def current_link() -> Path:
    """A link to the environment file of the `dev` that is running."""
    return home() / "current"


def environment() -> dict[str, str]:
    return {**_of_dev(), **os.environ}


def _of_dev() -> dict[str, str]:
    """The variables of the running `dev`, unless the environment names a store itself.

    It is all or nothing, so that a real database is never paired with a development Redis.
    """
    if any(name in os.environ for name in STORE_VARIABLES):
        return {}
    try:
        return json.loads(current_link().read_text())
    except (FileNotFoundError, PermissionError):
        return {}
