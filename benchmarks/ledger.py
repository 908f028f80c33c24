"""Checking that MySQL ends up with exactly the likes that were acknowledged."""

from benchmarks.stack import Stack

STORED = {
    "Rows": "SELECT COUNT(*) FROM thumbs_thumb",
    "Counts": "SELECT COALESCE(SUM(count), 0) FROM thumbs_thumbcount",
    "Mirrors": "SELECT SUM(thumb_count)"
    " + (SELECT COUNT(*) FROM thumbs_thumb WHERE item_type = 'bookmark') FROM blogs_blog",
}


class Mismatch(Exception):
    pass


def expect(what: str, found: float, acknowledged: float) -> None:
    if found != acknowledged:
        raise Mismatch(f"{what}: {found:,.0f}, but {acknowledged:,.0f} were acknowledged.")


class Ledger:
    """It must start while no change waits in Redis."""

    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.likes = stack.query(STORED["Rows"])[0][0]
        self._settled = True

    def add(self, net: float) -> None:
        """Note acknowledged changes: the likes less the unlikes."""
        self.likes += int(net)
        self._settled = False

    def recount(self) -> None:
        """Go by the rows, as the answer to a reaction does not tell if it added one."""
        self.stack.manage("sync_thumbs")
        self.likes, self._settled = self.stack.query(STORED["Rows"])[0][0], False

    def settle(self) -> float:
        """Drain the backlog, and check rows, counts and mirrors. Give the drain's seconds."""
        if self._settled:
            return 0
        seconds, _ = self.stack.timed_command("sync_thumbs")
        for what, query in STORED.items():
            expect(what, int(self.stack.query(query)[0][0]), self.likes)
        self._settled = True
        return seconds
