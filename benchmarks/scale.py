"""What pages and bulk jobs cost on a table, and on one ten times as large."""

import random
import time
from collections.abc import Callable
from itertools import count
from statistics import median
from threading import Event, Thread

import httpx
from django.db import connection
from django.db.models import Max
from django.test import Client

from benchmarks.figures import Figures
from benchmarks.stack import Stack
from benchmarks.throughput import Throughput, execute
from blogs.models import Blog
from thumbs.ops import jobs
from thumbs.redis.keys import shard_of, shards
from thumbs.sync.cursors import locked
from users import tokens
from users.models import User

SAMPLES = 41
HISTORY_DAYS = 30
BIG = 1  # The id of the user who likes very much, and of the blog that very many like.


class Scale:
    """Half of the rows are the likers of one blog, and half the likes of one user."""

    def __init__(self, stack: Stack, figures: Figures) -> None:
        self.stack, self.figures = stack, figures
        self.redis = stack.redis.connect()
        self.staff = User.objects.create_superuser("benchmark")

    def run(self, rows: int) -> None:
        self.stack.pause_sync()  # Each job is timed by itself.
        self.start_up = min(self.stack.timed_command("sync_thumbs")[0] for _ in range(3))
        for size, first, last in (("small", 1, rows // 20), ("large", rows // 20, rows // 2)):
            self._grow(last)
            self._bulk_jobs(size, first, last)
            self._pages(size, last)
        for name in list(self.figures.samples):
            if name.endswith(", small"):
                work = name.removesuffix(", small")
                self.figures.ratio(f"{work}, large / small", f"{work}, large", name)
        self._heavy_likes()
        jobs.sync_all()
        throughput = Throughput(self.stack, self.figures)
        throughput.sync(rows // 5)
        throughput.backlog(rows)

    def _grow(self, size: int) -> None:
        """Have users and blogs with the ids up to `size`, by doubling them."""
        user = (
            "password, is_superuser, first_name, last_name, email, is_staff, is_active, date_joined"
        )
        blog = "author_id, created_at, updated_at"
        for model, columns, values in (
            (User, f"username, {user}", f"CONCAT('fan', id + %s), {user}"),
            (Blog, f"title, content, thumb_count, {blog}", f"%s, '', 0, {blog}"),
        ):
            table = model._meta.db_table
            while (top := model.objects.aggregate(top=Max("pk"))["top"]) < size:
                execute(
                    f"INSERT INTO {table} (id, {columns}) SELECT id + %s, {values}"
                    f" FROM {table} WHERE id <= %s",
                    (top, top, size - top),
                )

    def _bulk_jobs(self, size: str, first: int, last: int) -> None:
        source = self.stack.folder / "likes.csv"
        now, span = int(time.time() * 1000), HISTORY_DAYS * 86_400_000
        with source.open("w") as file:
            file.write("user,type,id,liked_at\n")
            for n in range(first + 1, last + 1):
                liked_at = now - random.randrange(span)
                file.write(f"{n},blog,{BIG},{liked_at}\n{BIG},blog,{n},{liked_at}\n")
        seconds = self._job("Import", size, "import_thumbs", str(source), per=2 * (last - first))
        self.figures.add(f"Import rows/s ({size})", 2 * (last - first) / seconds)
        with source.open("w") as file:
            self._job("Export", size, "export_thumbs", per=2 * last, stdout=file)
        self._job("Compensation", size, "compensate_thumbs", per=2 * last)
        execute("UPDATE thumbs_thumbcount SET count = count + 1 WHERE item_id = %s", (str(BIG),))
        waits, over = [0.0], Event()
        prober = Thread(target=_probe_lock, args=(waits, over))
        prober.start()
        self.stack.manage("compensate_thumbs")
        over.set()
        prober.join()
        self.figures.add(
            f"Longest lock wait, repairing the largest item, s ({size})",
            max(waits),
        )

    def _job(self, name: str, size: str, *arguments: str, per: int, **options: object) -> float:
        seconds, megabytes = self.stack.timed_command(*arguments, **options)
        seconds = max(seconds - self.start_up, 0.001)
        self.figures.add(f"{name} µs per row, {size}", seconds / per * 1e6)
        self.figures.add(f"{name} peak MB, {size}", megabytes)
        return seconds

    def _pages(self, size: str, rows: int) -> None:
        api, admin = self._client(User.objects.get(pk=BIG)), self._client(None)
        browser = Client()
        browser.force_login(self.staff)
        admin.cookies.update({name: cookie.value for name, cookie in browser.cookies.items()})
        pages = {
            "Likers": f"/api/v1/thumbs/blog/{BIG}/users",
            "History": "/api/v1/users/me/thumbs",
        }
        for name, url in list(pages.items()):
            for _ in range(min(200, rows // 200)):  # To where page 1,000 of 20 starts.
                url = api.get(httpx.URL(url).copy_set_param("limit", 100)).json()["next"]  # noqa: PLW2901
            pages[f"{name}, page 1,000"] = httpx.URL(url).copy_remove_param("limit")
        pages |= {
            f"Ranking ({p})": f"/api/v1/rankings/blog?period={p}" for p in ("day", "week", "all")
        }
        for name, url in pages.items():
            self.figures.add(f"{name} ms, {size}", _time(lambda url=url: api.get(url)))
        for period in ("day", "week", "all"):
            url = pages[f"Ranking ({period})"]
            rebuilt = _time(lambda url=url: api.get(url), before=self._forget_rankings, samples=3)
            self.figures.add(f"Ranking ({period}) rebuilt ms, {size}", rebuilt)
        for name, url in {
            "Admin thumbs": "/admin/thumbs/thumb/",
            "Admin thumbs of an item": f"/admin/thumbs/thumb/?q=blog:{BIG}",
            "Admin thumbs of a user": f"/admin/thumbs/thumb/?q={User.objects.get(pk=BIG).username}",
            "Admin blogs": "/admin/blogs/blog/",
            "Admin users": "/admin/users/user/",
        }.items():
            self.figures.add(f"{name} ms, {size}", _time(lambda url=url: admin.get(url), samples=9))

    def _forget_rankings(self) -> None:
        self.redis.unlink("", *self.redis.scan_iter("thumb:rank*", count=10_000))

    def _heavy_likes(self) -> None:
        """Time a request for a pair that it has not met before, for giants and for small ones."""
        small, unmet = self.stack.users, count(2)
        clients = {user: self._client(User.objects.get(pk=user)) for user in (BIG, small)}

        def timed(user: int, blog: int | None, *, cold: bool) -> float:
            api, urls = clients[user], []

            def prepare() -> None:
                item = f"blog:{blog or next(unmet)}"
                urls.append(f"/api/v1/thumbs/{item.replace(':', '/')}")
                shard = shard_of(item)
                if cold:
                    jobs.sync_all()
                    self.redis.unlink(f"{shard.likes}{user}", shard.count + item)
                else:
                    clients[BIG + small - user].get(urls[-1])

            def toggle() -> httpx.Response:
                """Each changes state: the largest user likes every blog, and the small one none."""
                like = len(urls) % 2 == 0 if blog else user != BIG
                return api.request("PUT" if like else "DELETE", urls[-1])

            return _time(toggle, before=prepare)

        for state, cold in (("cold", True), ("warm", False)):
            base = timed(small, None, cold=cold)
            self.figures.add(f"Write by a small user, {state}, ms", base)
            self.figures.add(f"Largest user / small, {state}", timed(BIG, None, cold=cold) / base)
            self.figures.add(f"Largest item / small, {state}", timed(small, BIG, cold=cold) / base)

    def _client(self, user: User | None) -> httpx.Client:
        headers = {"Authorization": f"Bearer {tokens.issue(user)[0]}"} if user else {}
        return httpx.Client(
            base_url=self.stack.web.url, headers=headers, timeout=60, trust_env=False
        )


def _time(
    call: Callable[[], httpx.Response],
    *,
    before: Callable[[], object] = lambda: None,
    samples: int = SAMPLES,
) -> float:
    """Give the median time of a request in ms."""
    times = []
    for _ in range(samples):
        before()
        started = time.perf_counter()
        call().raise_for_status()
        times.append(time.perf_counter() - started)
    return median(times) * 1000


def _probe_lock(waits: list[float], over: Event) -> None:
    while not over.wait(0.05):
        started = time.perf_counter()
        with locked(shards()[0]):
            waits.append(time.perf_counter() - started)
    connection.close()
