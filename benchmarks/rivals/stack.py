"""Setting the rivals up beside the product, on the same MySQL and Redis servers."""

import subprocess
from functools import partial

from benchmarks.stack import Stack
from thumbsite.dev.app import PYTHON, Web
from thumbsite.dev.process import free_port

DATABASE = "rivals"


class Rivals:
    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.query = partial(stack.query, database=DATABASE)
        self.tokens_file = stack.folder / "rival-tokens"
        self.env = {
            **stack.env,
            "DATABASE_URL": stack.mysql.url_of(DATABASE),
            "DJANGO_SETTINGS_MODULE": "benchmarks.rivals.settings",
        }
        self.stock = self._server("stock", self.env)
        self.stock.command = [
            *(*PYTHON, "gunicorn", "--workers=2", "--threads=4", "--keep-alive=30"),
            *(f"--bind=127.0.0.1:{self.stock.port}", "benchmarks.rivals.wsgi"),
        ]
        self.empty = self._server("empty", {**self.env, "NO_MIDDLEWARE": "1"})
        self.empty.command = [*PYTHON, "benchmarks.rivals.empty", str(self.empty.port)]

    def _server(self, name: str, env: dict[str, str]) -> Web:
        return Web(self.stack.folder / name, port=free_port(), env=env)

    def seed(self) -> None:
        """Give the rivals copies of the product's users and blogs."""
        self.stack.query(f"CREATE DATABASE {DATABASE} CHARACTER SET utf8mb4")
        for arguments in ([], ["--run-syncdb"]):
            migrate = [*PYTHON, "django", "migrate", "--verbosity=0", *(arguments or ["auth"])]
            subprocess.run(migrate, env=self.env, check=True)
        user = "id, password, is_superuser, username, first_name, last_name, email, is_staff"
        user += ", is_active, date_joined"
        blog = "id, author_id, title, content, created_at, updated_at"
        self.query(f"INSERT INTO auth_user ({user}) SELECT {user} FROM thumbsite.users_user")
        self.query(
            f"INSERT INTO rivals_blog ({blog}, vote_score, num_vote_up, num_vote_down)"
            f" SELECT {blog}, 0, 0, 0 FROM thumbsite.blogs_blog"
        )
        self.query("INSERT INTO authtoken_token SELECT SHA1(id), NOW(), id FROM auth_user")
        tokens = self.query("SELECT `key` FROM authtoken_token ORDER BY user_id")
        self.tokens_file.write_text("".join(f"{key}\n" for (key,) in tokens))

    def lua_likes(self) -> int:
        return sum(map(int, self.stack.redis.connect().hvals("stock:counts")))

    def vote_likes(self) -> int:
        return self.query("SELECT COUNT(*) FROM vote_vote")[0][0]
