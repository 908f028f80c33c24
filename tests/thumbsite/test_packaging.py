import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.thumbsite.dev_site import Dev
from thumbsite.dev.home import IMPORT_ROOT as CHECKOUT


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    subprocess.run(command, cwd=CHECKOUT, check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_lua_script(wheel):
    scripts = {f"thumbs/lua/{path.name}" for path in CHECKOUT.glob("scripts/lua/*.lua")}
    with zipfile.ZipFile(wheel) as archive:
        assert scripts
        assert scripts <= set(archive.namelist())


def test_the_wheel_runs_outside_the_checkout(wheel, tmp_path):
    target = tmp_path / "site-packages"
    install = ["install", "--no-deps", "--no-index", "--target", target, wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    with Dev(tmp_path, [str(target / "bin" / "thumbsite")], PYTHONPATH=str(target)) as dev:
        code = "import thumbs; print(thumbs.__file__)"
        assert str(target) in dev.call("shell", "--command", code).stdout
        assert dev.like()["changed"]


def test_every_dependency_is_pinned_to_a_version_it_allows():
    lines = (CHECKOUT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"]):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier
