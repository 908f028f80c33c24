"""The product with every feature on, in either mode, and with no worker to disturb a timing."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.stack import Stack

PAGE = ("EXTERNAL", "PUBLIC", "LISTED", "NO_SELF", "GUEST", "VIEW")


class WideStack(Stack):
    def __init__(self, folder: Path, *, database: str, direct: bool, **sizes: Any) -> None:
        is_file = database == "sqlite"
        super().__init__(folder, database="mysql" if is_file else database, **sizes)
        self.env |= {f"THUMBS_{kind}_TYPES": "page" for kind in PAGE}
        self.env |= {"THUMBS_REACTIONS": "page=up|love|down:-1", "BLOG_REACTIONS": "like,love"}
        self.env["THUMBS_GUEST_RATE"] = self.env["THUMBS_IP_RATE"]
        self.env["LOG_LEVEL"] = "ERROR"
        self.application = [self.web]
        if is_file:
            self.env["DATABASE_URL"] = f"sqlite:///{self.folder}/thumbsite"
            self.backends.remove(self.database)
        if is_file or direct:
            self.env["THUMBS_CACHE"] = "none"

    def prepare(self, cleanup: ExitStack) -> None:
        """The suite makes its own data."""
