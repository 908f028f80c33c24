"""The `thumbsite` command, which is `manage.py` for an installed wheel."""

import atexit
import gc
import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands

from thumbsite.dev.home import STORE_VARIABLES, environment

NEED_NO_STORES = {
    "check",
    "collectstatic",
    "compilemessages",
    "dev",
    "diffsettings",
    "drill",
    "findstatic",
    "makemessages",
    "makemigrations",
    "spectacular",
    "startapp",
}


def require_stores(arguments: list[str]) -> None:
    """Stop a command that would need MySQL or Redis, if nothing says where they are."""
    known = environment()
    missing = [name for name in STORE_VARIABLES if not known.get(name)]
    if known.get("THUMBS_CACHE", "").lower() == "none":
        missing = [name for name in missing if name != "REDIS_URL"]
    if not missing or not arguments or {"-h", "--help"} & set(arguments):
        return
    django.setup()
    if arguments[0] in get_commands().keys() - NEED_NO_STORES:
        sys.exit(
            f"No servers to use: set {' and '.join(missing)}, or start private ones in another "
            "terminal with `scripts/run` or `thumbsite dev`."
        )


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "thumbsite.settings")
    atexit.register(gc.freeze)  # Or Python would walk all of Django's objects before it exits.
    require_stores(sys.argv[1:])
    execute_from_command_line()


if __name__ == "__main__":
    main()
