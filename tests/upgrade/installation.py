"""An installation whose stores can be saved as text, and loaded again on any supported server."""

import json
import re
from base64 import b64encode
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from pathlib import Path
from threading import Thread

import redis
from standardwebhooks import Webhook

from thumbsite.dev.app import bare_environment
from thumbsite.dev.process import free_port
from thumbsite.dev.stack import Stack
from thumbsite.dev.topologies import Cluster

DATA = Path(__file__).parent / "data"
SHARDS = {"one-node": 1, "cluster": 3}
SETTINGS = {
    "SECRET_KEY": "only-for-the-upgrade-test-" * 2,
    "JWT_SECRET": "only-for-the-upgrade-test's-jwts-" * 2,
    "THUMBS_EXTERNAL_TYPES": "video",
    "THUMBS_WEBHOOK_SECRET": "whsec_" + b64encode(bytes(range(32))).decode(),
}


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        call = Webhook(SETTINGS["THUMBS_WEBHOOK_SECRET"]).verify(body, dict(self.headers))
        self.server.events += call["events"]
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *args):
        pass


class Installation(Stack):
    def __init__(self, folder, layout):
        super().__init__(folder, bare_environment() | SETTINGS, port=free_port())
        self.cluster = Cluster(folder / "cluster") if layout == "cluster" else None
        if self.cluster:
            self.env.update(
                REDIS_URL=self.cluster.url,
                CELERY_BROKER_URL=f"redis+socket://{self.redis.socket}",
                THUMBS_SHARDS=str(SHARDS[layout]),
                THUMBS_MIN_REPLICAS="0",
            )

    @contextmanager
    def stores(self):
        """Run the empty stores and the webhook's receiver. End whatever is started meanwhile."""
        with ExitStack() as cleanup:
            self.hook = cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Receiver))
            self.hook.events, self.hook.status = [], 204
            Thread(target=self.hook.serve_forever, args=[0.01]).start()
            cleanup.callback(self.hook.shutdown)
            self.env["THUMBS_WEBHOOK_URL"] = f"http://127.0.0.1:{self.hook.server_port}/"
            if self.cluster:
                cleanup.enter_context(self.cluster)
            for process in self.processes:
                cleanup.callback(process.kill)
            self.database.start()
            self.redis.start()
            yield self

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        with closing(self.database.connect()) as connection:
            (folder / "mysql.sql").write_text(";\n".join([*_statements(connection), ""]))
        with self._likes_redis() as client:
            lines = [json.dumps(command) for command in _commands(client)]
        (folder / "redis.jsonl").write_text("\n".join([*lines, ""]))

    def load(self, folder):
        with closing(self.database.connect()) as connection:
            for statement in (folder / "mysql.sql").read_text().split(";\n")[:-1]:
                connection.cursor().execute(statement)
        with self._likes_redis() as client:
            for line in (folder / "redis.jsonl").read_text().splitlines():
                client.execute_command(*json.loads(line))

    def _likes_redis(self):
        if self.cluster:
            return redis.RedisCluster.from_url(self.cluster.nodes[0].url, decode_responses=True)
        return redis.Redis.from_url(self.redis.url, decode_responses=True)


def _statements(connection):
    def rows(sql):
        cursor = connection.cursor()
        cursor.execute(sql)
        return cursor.fetchall()

    yield "SET foreign_key_checks = 0"
    for (table,) in rows("SHOW TABLES"):
        # Without what MariaDB adds to Django's statement, so that each server adds its own.
        create = rows(f"SHOW CREATE TABLE {table}")[0][1]
        create = re.sub(r"longtext .* CHECK \(json_valid\(.*\)\)", "json NOT NULL", create)
        yield re.sub(r" DEFAULT CHARSET=.*", "", create)
        if values := [connection.literal(row).decode() for row in rows(f"SELECT * FROM {table}")]:
            yield f"INSERT INTO `{table}` VALUES\n  " + ",\n  ".join(values)


def _commands(client):
    """Give commands that make every key again. A TTL counts from then, so it never runs out."""
    for key in sorted(client.scan_iter()):
        match client.type(key):
            case "string":
                yield ["SET", key, client.get(key)]
            case "list":
                yield ["RPUSH", key, *client.lrange(key, 0, -1)]
            case "hash":
                yield ["HSET", key, *chain(*client.hgetall(key).items())]
            case "zset":
                pairs = client.zrange(key, 0, -1, withscores=True)
                yield ["ZADD", key, *chain(*((int(score), name) for name, score in pairs))]
            case other:
                raise NotImplementedError(f"{key} is a {other}.")
        if (ttl := client.pttl(key)) > 0:
            yield ["PEXPIRE", key, ttl]
