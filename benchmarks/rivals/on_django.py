"""Stock Django, django-vote and direct mode, on the product's own servers."""

import random
import subprocess
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

from benchmarks.callers import ACTIVE, program
from benchmarks.ledger import expect
from benchmarks.timer import Timer
from thumbs.values.batches import batched
from thumbsite.dev.app import PYTHON, Web
from thumbsite.dev.home import IMPORT_ROOT
from thumbsite.dev.process import free_port

DATABASE = "rivals"


class DjangoRivals:
    """Each public method times one work, while `server` runs."""

    def __init__(self, timer: Timer) -> None:
        self.stack = stack = timer.stack
        self.query = partial(stack.query, database=DATABASE)
        self.env = {
            **stack.env,
            "DATABASE_URL": stack.database.url_of(DATABASE),
            "DJANGO_SETTINGS_MODULE": "benchmarks.rivals.settings",
        }
        self.server = Web(stack.folder / "stock", port=free_port(), env=self.env)
        self.server.command = [
            *(*PYTHON, "gunicorn", "--workers=2", "--threads=4", "--keep-alive=30"),
            *(f"--bind=127.0.0.1:{self.server.port}", "benchmarks.rivals.wsgi"),
        ]
        self.timer = replace(timer, server=self.server)
        self.callers = self._seed()

    def stock(self) -> None:
        redis = self.stack.redis.connect()
        self._time_likes("stock", "/lua", lambda: sum(map(int, redis.hvals("stock:counts"))))

    def vote(self) -> None:
        self._time_likes(
            "vote", "/vote", lambda: self.query("SELECT COUNT(*) FROM vote_vote")[0][0]
        )

    def direct(self) -> None:
        self._time_likes(
            "direct", "/thumbs/blog", lambda: self.query("SELECT SUM(likes) FROM rivals_blog")[0][0]
        )

    def stock_list(self) -> None:
        self.timer.time("stock_list", "get", self._warm(), path="/blogs", seconds=self.timer.brief)

    def _time_likes(self, work: str, path: str, stored: Callable[[], int]) -> None:
        before = stored()
        run = self.timer.time(work, "spread", self._warm(), path=path)
        expect(work, stored() - before, run.net)

    def _warm(self) -> list[str]:
        callers = random.sample(self.callers, min(ACTIVE, len(self.callers)))
        self.timer.send("get", callers, path="/blogs", most=100)  # Let each thread connect.
        return callers

    def _seed(self) -> list[str]:
        """Copy the product's users and blogs, and give the callers."""
        self.stack.query(f"CREATE DATABASE {DATABASE}")
        for argument in ("auth", "--run-syncdb"):
            migrate = [*PYTHON, "django", "migrate", "--verbosity=0", argument]
            subprocess.run(migrate, cwd=IMPORT_ROOT, env=self.env, check=True)
        user = "id, password, is_superuser, username, first_name, last_name, email, is_staff"
        user += ", is_active, date_joined"
        blog = "id, author_id, title, content, created_at, updated_at"
        self._insert(f"auth_user ({user})", self.stack.query(f"SELECT {user} FROM users_user"))
        self._insert(
            f"rivals_blog ({blog}, vote_score, num_vote_up, num_vote_down)",
            self.stack.query(f"SELECT {blog}, 0, 0, 0 FROM blogs_blog"),
        )
        self.query("INSERT INTO authtoken_token SELECT MD5(username), NOW(), id FROM auth_user")
        return [program(f"Token {key}") for key, *_ in self.query("SELECT * FROM authtoken_token")]

    def _insert(self, table: str, rows: list[tuple[object, ...]]) -> None:
        for some in batched(rows, 1000):
            row = f"({', '.join(['%s'] * len(some[0]))})"
            self.query(f"INSERT INTO {table} VALUES {', '.join([row] * len(some))}", *chain(*some))
