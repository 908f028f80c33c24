import os
import signal

import psutil
import pytest
import redis

from thumbsite.dev.databases import DATABASES
from thumbsite.dev.process import StartError, free_port
from thumbsite.dev.servers import Redis


def test_a_database_keeps_commits_through_a_kill_in_a_deep_and_oddly_named_folder(
    tmp_path, database
):
    with DATABASES[database](tmp_path / ("my 项目 " + "x" * 110) / database) as server:
        server.query("CREATE TABLE note AS SELECT '赞👍' AS body")
        server.kill()
        server.start()
        assert server.query("SELECT body FROM note") == [("赞👍",)]
        assert not psutil.Process(server.pid).net_connections("inet")
        assert server.socket.parent.stat().st_mode & 0o777 == 0o700
    assert not server.running


def test_redis_keeps_writes_through_a_kill(tmp_path):
    with Redis(tmp_path / "my 项目") as server:
        server.connect().set("key", "value")
        server.kill()
        server.start()
        assert server.connect().get("key") == b"value"
        assert server.socket.parent.stat().st_mode & 0o777 == 0o700


def test_redis_on_a_port_asks_for_its_password(tmp_path):
    with Redis(tmp_path, port=free_port(), options={"maxmemory": "1mb"}) as server:
        assert server.connect().config_get("maxmemory") == {"maxmemory": "1048576"}
        with pytest.raises(redis.AuthenticationError):
            redis.Redis.from_url(f"redis://127.0.0.1:{server.port}").ping()


def test_a_paused_server_still_stops(tmp_path):
    with Redis(tmp_path) as server:
        server.send_signal(signal.SIGSTOP)
    with pytest.raises(ProcessLookupError):
        os.kill(server.pid, 0)


def test_a_server_that_cannot_start_says_why(tmp_path):
    with pytest.raises(StartError, match="no-such-option"):
        Redis(tmp_path, options={"no-such-option": "1"}).start()
