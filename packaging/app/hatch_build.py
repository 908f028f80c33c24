"""Takes the package from the checkout. A source distribution has its own copy."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FromCheckout(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not Path(self.root, "thumbs").is_dir():
            build_data["force_include"] |= {
                "../../thumbs": "thumbs",
                "../../scripts/lua": "thumbs/lua",
            }
