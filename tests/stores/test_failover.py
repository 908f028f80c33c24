"""A store fails over behind one address, and the old primary stays up and takes no writes."""

import shutil
import subprocess
from contextlib import closing, suppress

import httpx
import pytest

from tests.databases import set_read_only
from tests.downtime import redis_at
from thumbs import selectors, services
from thumbs.errors import Unavailable
from thumbsite.dev.databases import DATABASES
from thumbsite.dev.process import free_port
from thumbsite.dev.servers import Redis
from thumbsite.dev.waiting import wait_for
from thumbsite.drill.audit import stored_likes
from thumbsite.drill.stack import Stack, paused


class Address:
    """A socket's path that leads to one server, and then to another, as a DNS name would."""

    def __init__(self, server, name="address"):
        self.path = server.socket.with_name(name)
        self.lead_to(server)

    def lead_to(self, server):
        draft = self.path.with_name("draft-address")
        draft.symlink_to(server.socket)
        draft.replace(self.path)


def redis_with_port(folder, **options):
    server = Redis(folder, port=free_port(), password="secret", options=options)
    server.options["unixsocket"] = str(server.socket)
    return server


def follow(replica, primary):
    replica.connect().replicaof("127.0.0.1", primary.port)
    wait_for(lambda: replica.connect().info("replication")["master_link_status"] == "up")


@pytest.fixture
def pair(tmp_path):
    quick = {"repl-diskless-sync-delay": "0"}
    with (
        redis_with_port(tmp_path / "a", **quick) as old,
        redis_with_port(tmp_path / "b", **quick) as new,
    ):
        follow(new, old)
        yield old, new


def fail_over(old, new):
    written = old.connect().info("replication")["master_repl_offset"]
    wait_for(lambda: new.connect().info("replication")["master_repl_offset"] >= written)
    new.connect().replicaof("NO", "ONE")
    follow(old, new)


def put(stack, web, number):
    return web.put(f"/api/v1/thumbs/blog/{number}", headers=stack.login(number))


def assert_works(stack, web, number):
    wait_for(lambda: put(stack, web, number).status_code == 200)
    wait_for(lambda: (number, number) in stored_likes(stack))
    wait_for(lambda: all(readiness(stack)["status"] == "ok" for _ in range(10)))


def readiness(stack):
    return httpx.get(f"{stack.web.url}/readyz", trust_env=False, timeout=30).json()


def test_every_process_follows_redis(tmp_path, pair):
    old, new = pair
    address, stack = Address(old), Stack(tmp_path, users=5, blogs=5)
    stack.env["REDIS_URL"] = f"unix://:secret@{address.path}"
    with stack.running(), stack.client() as web:
        stack.sync_every(1)
        assert_works(stack, web, 1)

        fail_over(old, new)
        assert put(stack, web, 2).status_code == 503
        now = readiness(stack)
        assert (now["status"], now["problems"]) == ("degraded", ["redis_read_only"])
        assert "is a replica" in stack.web.log.read_text()

        new.connect().config_resetstat()
        address.lead_to(new)
        assert_works(stack, web, 2)
        # Beat would sync by itself if the broker refused it, so see that the worker takes messages.
        wait_for(lambda: "brpop" in [client["cmd"] for client in new.connect().client_list()])
        wait_for(lambda: "cmdstat_lpush" in new.connect().info("commandstats"))


def test_a_process_that_only_reads_leaves_the_old_primary(pair, alice, blog):
    old, new = pair
    address = Address(old)
    with redis_at(f"unix://:secret@{address.path}"):
        services.like(alice, "blog", blog.pk)
        fail_over(old, new)
        address.lead_to(new)

        def reads_from_the_new_one():
            with suppress(Unavailable):
                selectors.states(alice, "blog", [blog.pk])
            return any(
                each["addr"].startswith("/") for each in new.connect().client_list()
            )  # The test's own clients come over TCP.

        wait_for(reads_from_the_new_one, seconds=10)


@pytest.mark.database("mysql", "postgres")
def test_every_process_follows_the_database(tmp_path, database):
    stack = Stack(tmp_path, users=5, blogs=5, database=database)
    old, new = stack.database, DATABASES[database](tmp_path / "new")
    with stack.running(), stack.client() as web, new:
        if database == "mysql":
            address = Address(old)
            for server in (old, new):  # Root would be let through to write.
                server.query("CREATE USER app@localhost")
                server.query("GRANT ALL ON thumbsite.* TO app@localhost")
            url = f"mysql://app@localhost/thumbsite?unix_socket={address.path}"
        else:
            address = Address(old, ".s.PGSQL.1")
            url = old.url.replace("port=5432", "port=1")
        stack.env["DATABASE_URL"] = url
        for process in (stack.web, stack.worker, stack.beat):
            process.start()
        stack.sync_every(1)
        assert_works(stack, web, 1)

        set_read_only(old, True)
        wait_for(lambda: put(stack, web, 2).status_code == 200)
        now = readiness(stack)
        assert (now["status"], now["problems"]) == ("degraded", ["mysql_read_only"])

        (copy_tables if database == "mysql" else copy_files)(old, new)
        address.lead_to(new)
        stack.database = new
        wait_for(lambda: (2, 2) in stored_likes(stack))
        assert_works(stack, web, 3)


def copy_files(old, new):
    new.stop()
    shutil.rmtree(new.data)
    with paused(old):
        subprocess.run(["cp", "-a", old.data, new.data], check=True)
    (new.data / ".s.PGSQL.1").unlink(missing_ok=True)
    new.start()
    set_read_only(new, False)


def copy_tables(old, new):
    with closing(old.connect()) as source, closing(new.connect()) as target:
        reader, writer = source.cursor(), target.cursor()
        writer.execute("SET foreign_key_checks = 0")
        reader.execute("SHOW TABLES")
        for (table,) in reader.fetchall():
            reader.execute(f"SHOW CREATE TABLE {table}")
            writer.execute(reader.fetchone()[1])
            reader.execute(f"SELECT * FROM {table}")
            places = ", ".join(["%s"] * len(reader.description))
            writer.executemany(f"INSERT INTO {table} VALUES ({places})", reader.fetchall())
