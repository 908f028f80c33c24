"""Keep what a release stores: `python -m tests.upgrade.make_data <its checkout> <its version>`.

Run it once for each release that changes a stored format, on MariaDB. Never edit what it writes.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.upgrade.installation import DATA, SHARDS, Installation

STORY = Path(__file__).with_name("story.py")


def make(checkout, layout, target):
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder), layout).stores() as old,
    ):

        def run(*arguments):
            env = old.env | {
                "DJANGO_SETTINGS_MODULE": "thumbsite.settings",
                "PYTHONPATH": str(checkout),
                "PYTHONDONTWRITEBYTECODE": "1",
                "TOKEN_DAYS": "36500",
            }
            command = [sys.executable, *arguments]
            return subprocess.check_output(command, cwd=checkout, env=env, text=True)

        run("-m", "thumbsite", "migrate")
        old.hook.status = 500
        credentials = run("-c", STORY.read_text())
        old.save(target)
        (target / "credentials.json").write_text(credentials)

        # What the release itself makes of this data, which later code must make of it too.
        old.hook.events, old.hook.status = [], 204
        old.query("UPDATE thumbs_eventbatch SET due_at = created_at")
        run("-m", "thumbsite", "sync_thumbs")
        (target / "export.csv").write_text(run("-m", "thumbsite", "export_thumbs"))
        lines = [json.dumps(event) + "\n" for event in old.hook.events]
        (target / "events.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    path, version = sys.argv[1:]
    for name in SHARDS:
        make(Path(path).resolve(), name, DATA / version / name)
