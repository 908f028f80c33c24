"""Ways for tests to import and export likes."""

from io import StringIO
from typing import NamedTuple

import pytest
from django.core.management import CommandError, call_command

from thumbs import registry
from thumbs.models import Thumb

TIME = "2024-03-15T09:30:05.250Z"


class Result(NamedTuple):
    out: str
    err: str
    failed: str  # The command's error, if it had one.


@pytest.fixture
def video():
    registry.register_external("video", public=True)
    yield
    registry.unregister("video")


def csv_of(*rows):
    """Write rows of user, type, id and perhaps a time."""
    lines = [",".join(map(str, (*row, TIME)[:4])) for row in rows]
    return "\n".join(["user,type,id,liked_at", *lines, ""])


def run(*arguments):
    out, err, failed = StringIO(), StringIO(), ""
    try:
        call_command(*arguments, stdout=out, stderr=err)
    except CommandError as error:
        failed = str(error)
    return Result(out.getvalue(), err.getvalue(), failed)


def run_import(folder, content, *options):
    path = folder / "likes"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return run("import_thumbs", str(path), *options)


def likes():
    rows = Thumb.objects.values_list(
        "user", "user__external_id", "item_type", "item_id", "liked_at"
    )
    return {(f"ext:{external}" if external else str(key), *rest) for key, external, *rest in rows}
