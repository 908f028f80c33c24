"""Who calls. A caller is one line for load.lua: a kind of client, then their own headers."""

import random
import secrets
import subprocess
import time
from collections.abc import Iterable
from functools import cached_property

import jwt

from benchmarks.stack import Stack
from benchmarks.wrk import SKEW
from thumbsite.dev.app import PYTHON
from thumbsite.dev.home import IMPORT_ROOT

ACTIVE = 5000  # The users of one warm run.
JWT_SECONDS = 900

_DIGITS = " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10))
_THOUSAND = (
    f"SELECT 100 * a.d + 10 * b.d + c.d AS n FROM ({_DIGITS}) a, ({_DIGITS}) b, ({_DIGITS}) c"
)
_ENROL = f"""
    INSERT INTO users_user (external_id, username, password, first_name, last_name, email,
                            is_superuser, is_staff, is_active, date_joined)
    SELECT name, CONCAT('ext:', name), '!', '', '', '', FALSE, FALSE, TRUE, NOW()
    FROM (SELECT CONCAT('m', LPAD(CONCAT(%s + 1000 * high.n + low.n), 8, '0')) AS name
          FROM ({_THOUSAND}) high, ({_THOUSAND}) low
          WHERE 1000 * high.n + low.n < %s) names
    ORDER BY name
"""


def member(number: int) -> str:
    """Give the host's id of one of its known users. The lowest numbers are the most active."""
    return f"m{number:08}"


def strangers(count: int) -> list[str]:
    """Give ids that the product has never seen, in no order."""
    return [secrets.token_hex(12) for _ in range(count)]


def program(credential: str) -> str:
    return f"program\tAuthorization: {credential}"


class Callers:
    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.active = min(ACTIVE, stack.users)
        self.secrets = stack.tokens_file.read_text().split()
        self._members = 0

    def enrol(self, members: int) -> None:
        """Have rows for the first `members` of the host's users."""
        for first in range(self._members, members, 1_000_000):
            self.stack.query(_ENROL, first, members - first)
        self._members = max(members, self._members)

    def tokens(self) -> list[str]:
        return [program(f"Bearer {each}") for each in random.sample(self.secrets, self.active)]

    @cached_property
    def service(self) -> str:
        return program("Bearer " + self.stack.manage("create_service_key", "benchmark").strip())

    def through_service(self, users: Iterable[str]) -> list[str]:
        return [f"{self.service}\tThumbs-User: {user}" for user in users]

    def browsers(self, users: list[str]) -> list[str]:
        """Give each user a JWT that the product has never seen."""
        claims = {"aud": "thumbsite", "exp": int(time.time()) + JWT_SECONDS}
        claims["jti"] = secrets.token_hex(4)
        key = self.stack.env["JWT_SECRET"]
        signed = {user: jwt.encode({"sub": user, **claims}, key) for user in set(users)}
        return [f"host_page\tAuthorization: Bearer {signed[user]}" for user in users]

    def crowd(self, members: int, requests: int) -> list[str]:
        """Give the browser behind each request. A few members make most of them."""
        self.enrol(members)
        draws = (int(members * random.random() ** SKEW) for _ in range(requests))
        return self.browsers(list(map(member, draws)))

    @cached_property
    def cookies(self) -> list[str]:
        command = [*PYTHON, "benchmarks.sessions", str(self.active)]
        keys = subprocess.check_output(command, cwd=IMPORT_ROOT, env=self.stack.env, text=True)
        csrf = secrets.token_hex(16)
        return [
            f"own_page\tCookie: csrftoken={csrf}; sessionid={key}\tX-CSRFToken: {csrf}"
            for key in keys.split()
        ]
