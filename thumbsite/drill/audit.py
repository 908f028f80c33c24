"""Comparing the clients' ledger with what the stores hold once they are drained."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC
from itertools import product

from thumbs.values.batches import batched
from thumbsite.drill.clients import Likes, Pair, Write
from thumbsite.drill.people import WEIGHTS, number_of
from thumbsite.drill.stack import DrillError, Stack

MAX_IDS = 100
SLACK = 2  # Seconds by which a like's time may miss its call.
_ROWS = """
    SELECT username, item_id, liked_at, reaction
    FROM thumbs_thumb LEFT JOIN users_user ON users_user.id = user_id
"""


@dataclass(frozen=True)
class Books:
    rows: Likes
    duplicates: int
    dates: Mapping[Pair, float]
    live: Likes
    counts: list[Mapping[int, int]]  # Per blog: stored, mirrored, daily and live.
    scores: list[Mapping[int, int]]  # Per blog: stored, daily and live.


@dataclass(frozen=True)
class Findings:
    lost: set[Pair]  # The row or the live state is not what the last acknowledged write made it.
    doubled: int  # How far counts and scores are from the rows, either way, and any duplicate rows.
    stale: set[Pair]  # The live state differs from the row.
    strays: set[Pair]  # Liked, though that person never asked for it.
    misdated: set[Pair]  # The like's time is not what the clock showed during the call.


def stored_likes(stack: Stack, blogs: Collection[int] = ()) -> Likes:
    of_blogs = f"WHERE item_type = 'blog' AND item_id IN ({', '.join(['%s'] * len(blogs))})"
    rows = stack.query(f"{_ROWS} {of_blogs if blogs else ''}", *map(str, blogs))
    return {(number_of(name), int(blog)): reaction or "like" for name, blog, _, reaction in rows}


def differing(one: Likes, other: Likes) -> set[Pair]:
    return {pair for pair, _ in one.items() ^ other.items()}


def stored_views(stack: Stack) -> int:
    return int(stack.query("SELECT COALESCE(SUM(count), 0) FROM thumbs_viewcount")[0][0])


def live_views(stack: Stack) -> int:
    with stack.client() as client:
        login = stack.login(stack.people.numbers[0])
        answers = [
            client.get("/api/v1/thumbs/blog", params={"id": ids}, headers=login)
            for ids in batched(stack.blog_ids, MAX_IDS)
        ]
    return sum(state["views"] for each in answers for state in each.json()["results"])


def read_books(stack: Stack) -> Books:
    def by_blog(*queries: str) -> list[Mapping[int, int]]:
        return [{int(blog): int(n) for blog, n in stack.query(query)} for query in queries]

    counts = by_blog(
        "SELECT item_id, count FROM thumbs_thumbcount",
        "SELECT id, thumb_count FROM blogs_blog",
        "SELECT item_id, SUM(count) FROM thumbs_dailycount GROUP BY item_id",
    )
    scores = by_blog(
        "SELECT item_id, score FROM thumbs_thumbcount",
        "SELECT item_id, SUM(score) FROM thumbs_dailycount GROUP BY item_id",
    )
    live, live_counts, live_scores = {}, {}, {}
    with stack.client() as client:
        for user, start in product(stack.people.numbers, range(0, len(stack.blog_ids), MAX_IDS)):
            ids = ",".join(map(str, stack.blog_ids[start : start + MAX_IDS]))
            answer = client.get(f"/api/v1/thumbs/blog?ids={ids}", headers=stack.login(user))
            for state in answer.raise_for_status().json()["results"]:
                if not state["live"]:
                    raise DrillError(f"The state of blog {state['id']} is not live.")
                live_counts[int(state["id"])] = state["count"]
                live_scores[int(state["id"])] = state["score"]
                if state["liked"]:
                    live[user, int(state["id"])] = state["reaction"]
    rows = stack.query(_ROWS)
    dates = {
        (number_of(name), int(blog)): at.replace(tzinfo=UTC).timestamp()
        for name, blog, at, _ in rows
    }
    return Books(
        stored_likes(stack),
        len(rows) - len(dates),
        dates,
        live,
        [*counts, live_counts],
        [*scores, live_scores],
    )


def compare(before: Likes, ledger: Sequence[Write], books: Books) -> Findings:
    """Check every pair, written or not. A write that was never acknowledged may go either way."""
    rows = books.rows
    taken = {w.pair: w.reaction for w in ledger if w.acknowledged or rows.get(w.pair) == w.reaction}
    expected = {pair: reaction for pair, reaction in {**before, **taken}.items() if reaction}
    likers, weights = Counter(blog for _, blog in rows), Counter[int]()
    for (_, blog), reaction in rows.items():
        weights[blog] += WEIGHTS[reaction]
    miscounted = max(_distance(likers, books.counts), _distance(weights, books.scores))
    clocks = defaultdict[Pair, list[float]](list)
    for write in ledger:
        clocks[write.pair] += write.clock
    strays = {*rows, *books.live}.difference(before, clocks)
    acknowledged = {w.pair for w in ledger if w.acknowledged and w.reaction}
    lost = (differing(expected, rows) | differing(expected, books.live)) - strays
    return Findings(
        lost=lost,
        doubled=miscounted + books.duplicates,
        stale=differing(rows, books.live),
        strays=strays,
        misdated={
            pair
            for pair in acknowledged - lost
            if not min(clocks[pair]) - SLACK < books.dates[pair] < max(clocks[pair]) + SLACK
        },
    )


def _distance(right: Counter[int], books: list[Mapping[int, int]]) -> int:
    return sum(
        max(abs(book.get(blog, 0) - right[blog]) for book in books)
        for blog in set(right).union(*books)
    )
