"""Drives `dev` from outside, as a person at a terminal would."""

import os
import re
import subprocess

import httpx

from thumbsite.dev.app import MANAGE
from thumbsite.dev.process import Process, free_port

CHILDREN = ("web", "beat", "worker", "redis/redis")


class Dev(Process):
    def __init__(self, folder, manage=MANAGE, database="mysql", **variables):
        self.children = (*CHILDREN, f"{database}/{database}")
        self.manage = manage
        self.data = folder / "my data"
        self.port = free_port()
        hidden = ("DATABASE_URL", "REDIS_URL", "SECRET_KEY")
        env = {name: value for name, value in os.environ.items() if name not in hidden}
        env |= {"THUMBSITE_HOME": str(folder / "home"), **variables}
        command = [*manage, "dev", f"--port={self.port}", f"--data-dir={self.data}"]
        command.append(f"--database={database}")
        super().__init__("dev", folder, command, env=env)

    def start(self):
        self.log.unlink(missing_ok=True)
        super().start()

    def is_ready(self):
        return "Ctrl-C stops" in self.log.read_text()

    def printed(self, pattern):
        return re.search(pattern, self.log.read_text()).groups()

    def like(self):
        header, url = self.printed(r'curl -X PUT -H "Authorization: (.+)" (\S+)')
        return httpx.put(url, headers={"Authorization": header}).raise_for_status().json()

    def pid_file(self, child):
        return self.data / f"{child}.pid"

    def call(self, *arguments):
        """Run a command as from another terminal, with no settings."""
        command = [*self.manage, *arguments]
        return subprocess.run(
            command, env=self.env, capture_output=True, text=True, timeout=60, check=False
        )

    def stored_count(self):
        code = "print(Blog.objects.get(pk=1).thumb_count)"
        return int(self.call("shell", "--verbosity=0", "--command", code).stdout)
