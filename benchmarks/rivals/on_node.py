"""Express and Fastify, on the product's own Redis server and with its users' tokens."""

import shutil
import subprocess
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from redis import Redis

from benchmarks.callers import Callers
from benchmarks.ledger import expect
from benchmarks.timer import Timer
from thumbsite.dev.app import Web
from thumbsite.dev.process import free_port

FOLDER = Path(__file__).with_name("node")
OLDEST_NODE = 20
COMPILING_SECONDS = 3  # Of load before the first round, for V8 to compile the hot code.
DATABASES = {"express": 1, "fastify": 2}  # Redis's numbered ones.


def has_node() -> bool:
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    version = subprocess.check_output(["node", "--version"], text=True)
    return int(version.removeprefix("v").split(".")[0]) >= OLDEST_NODE


def install() -> None:
    """Install the locked packages, unless they are there."""
    if subprocess.run(["npm", "ls"], cwd=FOLDER, capture_output=True, check=False).returncode:
        subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit"], cwd=FOLDER, check=True)


class NodeRival:
    def __init__(self, framework: str, timer: Timer) -> None:
        stack, database = timer.stack, DATABASES[framework]
        self.framework, self.callers = framework, Callers(stack)
        self.server = Web(stack.folder / framework, port=free_port(), env=stack.env)
        arguments = (
            FOLDER / "server.js",
            framework,
            self.server.port,
            stack.redis.socket,
            database,
        )
        self.server.command = ["node", *map(str, arguments)]
        self.timer = replace(timer, server=self.server)
        self.redis = Redis.from_url(stack.redis.url, db=database)
        digests = (sha256(secret.encode()).hexdigest() for secret in self.callers.secrets)
        self.redis.mset({f"token:{digest}": 1 for digest in digests})
        self._warm_seconds = COMPILING_SECONDS

    def time(self) -> None:
        callers, before = self.callers.tokens(), self._likes()
        net = self.timer.send("spread", callers, seconds=self._warm_seconds).net
        self._warm_seconds = self.timer.seconds / 6
        net += self.timer.time(self.framework, "spread", callers).net
        expect(self.framework, self._likes() - before, net)

    def _likes(self) -> int:
        counts = self.redis.mget(f"count:{n + 1}" for n in range(self.timer.stack.blogs))
        return sum(int(count or 0) for count in counts)
