"""What a fault acts on, and what it tells the audit."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field

from thumbsite.dev.waiting import wait_for
from thumbsite.drill.audit import stored_likes
from thumbsite.drill.clients import STREAK, Clients, Pair
from thumbsite.drill.stack import Stack


@dataclass
class Scene:
    stack: Stack
    clients: Clients
    afterwards: ExitStack  # Undone only once the product has recovered.
    # Asked after the drain: which pairs the guarantees allow this fault to cost.
    at_risk: Callable[[], set[Pair]] = set
    failures: list[str] = field(default_factory=list)
    streak: int = STREAK  # The acknowledgements in a row that mean writes are back.

    @contextmanager
    def mid_sync(self) -> Iterator[None]:
        """Catch the worker with a slice sealed and half stored, by locking the rows it mirrors."""
        with closing(self.stack.database.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute("BEGIN")
            cursor.execute("SELECT id, title FROM blogs_blog ORDER BY id FOR UPDATE")
            # Polled any faster, InnoDB never refreshes its list of transactions.
            wait_for(
                lambda: self.stack.query(self.stack.database.LOCK_WAITS),
                "No sync began.",
                pause=0.15,
            )
            time.sleep(0.3)  # The open slice gets changes too.
            yield

    @contextmanager
    def destroying(self) -> Iterator[None]:
        """Redis loses data in here, which may cost the changes that only it has."""
        rows = stored_likes(self.stack)
        yield
        destroyed_at = time.time()
        self.at_risk = lambda: {
            write.pair
            for write in self.clients.ledger
            if write.acknowledged
            and write.sent_at < destroyed_at
            and write.reaction != rows.get(write.pair)
        }

    def await_storage(self, since: float, failure: str) -> float:
        """Wait until writes made after a moment are accepted and stored. Give when they began.

        It goes by the rows, since the product's own times mean nothing once its clock has jumped.
        """
        writes = wait_for(
            lambda: self.clients.streak_since(since, self.streak), f"No writes {failure}."
        )
        blogs = {blog for _, blog in (write.pair for write in writes)}

        def stored() -> bool:
            rows = stored_likes(self.stack, blogs)
            return all(write.reaction == rows.get(write.pair) for write in writes)

        wait_for(stored, f"No sync {failure}.", pause=0.15)
        return writes[0].ended_at
