import os
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import httpx
import pytest

from tests.databases import new_database
from tests.host.project import BEFORE, Project, build_app
from thumbsite.dev.process import free_port
from thumbsite.dev.waiting import wait_for


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return build_app(tmp_path_factory.mktemp("app"))


@pytest.fixture(scope="module")
def host(tmp_path_factory, database_server, redis_server, installed, pytestconfig):
    """The guide's project on the built wheel, with a database of its own."""
    folder = tmp_path_factory.mktemp("host")
    cleanup = ExitStack()
    project = Project(
        folder / "project",
        installed,
        THUMBS_ACCEPT_LOSS="true",
        PATH=os.environ["PATH"],
        DATABASE_URL=cleanup.enter_context(new_database(database_server, "shop")),
        CACHE_URL=f"{redis_server.url}?db=1",
        BROKER_URL=f"redis+socket://{redis_server.socket}?virtual_host=2",
        THUMBS_REDIS_URL=f"{redis_server.url}?db=5",
    )
    project.build(BEFORE, with_redis=not pytestconfig.option.direct)
    yield project
    cleanup.close()


@pytest.fixture(scope="module")
def site(host):
    port = free_port()
    url = f"http://127.0.0.1:{port}"

    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/admin/login/", trust_env=False, timeout=60)

    with host.process("web", "manage.py", "runserver", "--noreload", f"127.0.0.1:{port}"):
        wait_for(answers)
        yield url


@pytest.fixture
def browser(site):
    """Make an HTTP client of the project: `browser()`, or `browser("ann")` as that member."""

    def client(name=None):
        headers = {"Member": f"{name}@shop.example"} if name else {}
        return httpx.Client(base_url=site, headers=headers, trust_env=False, timeout=60)

    return client


@pytest.fixture
def ids(host):
    """Start afresh with the members ann and ben, ann's recipes pie and soup, and a tip."""
    return SimpleNamespace(
        **host.shell("""
            from django.core.management import call_command
            call_command("flush", interactive=False)
            ann, ben = (Member.objects.create(email=f"{n}@shop.example") for n in ("ann", "ben"))
            pie, soup = (Recipe.objects.create(author=ann, title=t) for t in ("Pie", "Soup"))
            tip = Tip.objects.create(text="Salt")
            result = dict(ann=ann.pk, ben=ben.pk, pie=pie.pk, soup=soup.pk, tip=tip.pk)
        """)
    )
