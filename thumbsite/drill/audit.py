"""Comparing the clients' ledger with what the stores hold once they are drained."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from itertools import product

from thumbs.api.views import MAX_IDS
from thumbsite.drill.clients import Pair, Write
from thumbsite.drill.stack import DrillError, Stack


@dataclass(frozen=True)
class Books:
    rows: Counter[Pair]
    live: set[Pair]
    counts: list[Mapping[int, int]]  # Per blog: stored, mirrored, daily and live.


@dataclass(frozen=True)
class Findings:
    lost: set[Pair]  # The row or the live state is not what the last acknowledged write made it.
    doubled: int  # How far the counts are from the rows, either way, and any duplicate rows.
    stale: set[Pair]  # The live state differs from the row.


def stored_pairs(stack: Stack) -> Counter[Pair]:
    rows = stack.query("SELECT user_id, item_id FROM thumbs_thumb")
    return Counter((user, int(blog)) for user, blog in rows)


def read_books(stack: Stack) -> Books:
    counts: list[Mapping[int, int]] = [
        {int(blog): int(count) for blog, count in stack.query(sql)}
        for sql in (
            "SELECT item_id, count FROM thumbs_thumbcount",
            "SELECT id, thumb_count FROM blogs_blog",
            "SELECT item_id, SUM(count) FROM thumbs_dailycount GROUP BY item_id",
        )
    ]
    live, live_counts = set(), {}
    with stack.client() as client:
        for user, start in product(stack.user_ids, range(0, len(stack.blog_ids), MAX_IDS)):
            ids = ",".join(map(str, stack.blog_ids[start : start + MAX_IDS]))
            answer = client.get(f"/api/v1/thumbs/blog?ids={ids}", headers=stack.login(user))
            for state in answer.raise_for_status().json()["results"]:
                if not state["live"]:
                    raise DrillError(f"The state of blog {state['id']} is not live.")
                live_counts[int(state["id"])] = state["count"]
                if state["liked"]:
                    live.add((user, int(state["id"])))
    return Books(stored_pairs(stack), live, [*counts, live_counts])


def compare(before: Set[Pair], ledger: Iterable[Write], books: Books) -> Findings:
    """Check every pair, written or not. A write that was never acknowledged may go either way."""
    writes = list(ledger)
    acknowledged = {write.pair for write in writes if write.acknowledged}
    open_pairs = {write.pair for write in writes} - acknowledged
    expected, rows = acknowledged.symmetric_difference(before), set(books.rows)
    likers = Counter(blog for _, blog in rows)
    miscounted = sum(
        max(abs(counts.get(blog, 0) - likers[blog]) for counts in books.counts)
        for blog in set(likers).union(*books.counts)
    )
    return Findings(
        lost=((expected ^ rows) | (expected ^ books.live)) - open_pairs,
        doubled=miscounted + books.rows.total() - len(rows),
        stale=rows ^ books.live,
    )
