"""Time `among`, merges and a guest's like on small and large data."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

import httpx

from benchmarks.figures import Figures
from benchmarks.stack import Stack

SETTINGS = dict.fromkeys(("THUMBS_EXTERNAL_TYPES", "THUMBS_GUEST_TYPES"), "page")


def seconds(call: Callable[[], httpx.Response], samples: int = 1) -> float:
    times = []
    for _ in range(samples):
        started = time.perf_counter()
        call().raise_for_status()
        times.append(time.perf_counter() - started)
    return median(times)


def run(stack: Stack, figures: Figures, rows: int) -> None:
    from benchmarks.callers import Callers, member
    from thumbs import services
    from thumbs.redis.keys import shards
    from thumbs.sync import runs
    from thumbs.values.items import Item
    from thumbs.values.records import Record
    from users import service_keys
    from users.models import User

    def store(pairs: list[tuple[object, int]]) -> None:
        now = int(time.time() * 1000)
        likes = [Record.imported(Item.of("page", item), str(user), now) for item, user in pairs]
        runs.store(shards()[0], likes)

    def client(token: str) -> httpx.Client:
        url, headers = f"{stack.web.url}/api/v1", {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False)

    stack.pause_sync()
    Callers(stack).enrol(rows)
    members = User.objects.filter(external_id__isnull=False).order_by("external_id")
    keys, host = list(members.values_list("pk", flat=True)), client(service_keys.create("a")[0])

    among = {"among": [f"ext:{member(n)}" for n in range(100)], "limit": 100}
    for size in 100, rows:
        store([(f"of-{size}", user) for user in keys[:size]])
        url = f"/thumbs/page/of-{size}/users"
        took = seconds(lambda url=url: host.get(url, params=among), 41)
        figures.add(f"Among 100 users, of {size:,} likers, ms", took * 1000)

    for n, size in enumerate((10, 1000, rows // 10), 1):
        source, target = members[rows - 2 * n], members[rows - 2 * n + 1]
        store([(item, source.pk) for item in range(size)])
        store([(item, target.pk) for item in range(0, size, 2)])
        started = time.perf_counter()
        services.merge_users(source, target)
        figures.add(
            f"Merging {size:,} likes, half of them shared, s", time.perf_counter() - started
        )

    guest = httpx.post(f"{stack.web.url}/api/v1/guests", trust_env=False).json()["token"]
    account = stack.tokens_file.read_text().split()[0]
    for name, token, item in ("guest", guest, "page/1"), ("token", account, "blog/1"):
        took = seconds(partial(client(token).put, f"/thumbs/{item}"), 201)
        figures.add(f"A lone warm like by a {name}, ms", took * 1000)
