import os
import signal
import socket

import pytest

from tests.thumbsite.dev_site import Dev
from thumbsite.dev.databases import DATABASES, MySQL
from thumbsite.dev.home import environment
from thumbsite.dev.process import free_port, is_locked
from thumbsite.dev.waiting import wait_for


def test_a_like_is_stored_although_every_child_and_dev_itself_are_killed(tmp_path, database):
    with Dev(tmp_path, database=database) as dev:
        password = dev.printed(r"Password +(\w+)")
        before = dev.stored_count()
        assert dev.like()["changed"]
        assert "already running" in dev.call("dev", f"--data-dir={dev.data}").stderr

        pids = {child: dev.pid_file(child).read_text() for child in dev.children}
        for pid in pids.values():
            os.kill(int(pid), signal.SIGKILL)
        wait_for(lambda: all(dev.pid_file(child).read_text() != pids[child] for child in pids))
        wait_for(DATABASES[database](dev.data / database).is_ready)
        wait_for(lambda: dev.stored_count() == before + 1)

        dev.kill()
        dev.start()
        assert dev.printed(r"Password +(\w+)") == password
        assert not dev.like()["changed"]


def test_ctrl_c_stores_waiting_likes_and_leaves_nothing_running(tmp_path):
    with Dev(tmp_path, TIME_ZONE="Asia/Tokyo", THUMBS_EXTERNAL_TYPES="video, clip") as dev:
        assert dev.data.stat().st_mode & 0o777 == 0o700
        del dev.env["TIME_ZONE"], dev.env["THUMBS_EXTERNAL_TYPES"]
        code = "from django.conf import settings as s; print(s.TIME_ZONE, s.THUMBS_EXTERNAL_TYPES)"
        shown = dev.call("shell", "--command", code)
        assert "Asia/Tokyo ['video', 'clip']" in shown.stdout
        dev.call("shell", "--command", "PeriodicTask.objects.all().delete()")
        count = dev.like()["count"]
        dev.send_signal(signal.SIGINT)
        wait_for(lambda: not dev.running)

        assert dev.log.read_text().endswith("Stopped.\n")
        assert not any(is_locked(dev.pid_file(child)) for child in dev.children)
        assert "No servers to use" in dev.call("thumb_status").stderr
        with MySQL(dev.data / "mysql") as mysql, mysql.connect() as connection:
            connection.query("SELECT thumb_count FROM blogs_blog WHERE id = 1")
            assert connection.store_result().fetch_row() == ((count,),)


def test_refuses_a_busy_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"Cannot listen on port {port}" in Dev(tmp_path).call("dev", f"--port={port}").stderr


def test_refuses_to_put_another_database_behind_a_sites_redis(tmp_path):
    (tmp_path / "mysql" / "data").mkdir(parents=True)
    result = Dev(tmp_path).call("dev", f"--data-dir={tmp_path}", "--database=postgres")
    assert "holds a site on mysql" in result.stderr


def test_refuses_a_folder_with_other_files(tmp_path):
    (tmp_path / "notes.txt").touch()
    result = Dev(tmp_path).call("dev", f"--data-dir={tmp_path}", f"--port={free_port()}")
    assert "holds other files" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("absent", ["DATABASE_URL", "REDIS_URL"])
def test_a_configured_store_is_never_paired_with_a_development_one(absent, tmp_path, monkeypatch):
    (tmp_path / "current").write_text('{"DATABASE_URL": "dev", "REDIS_URL": "dev"}')
    monkeypatch.setenv("THUMBSITE_HOME", str(tmp_path))
    monkeypatch.delenv(absent)
    assert environment() == dict(os.environ)
