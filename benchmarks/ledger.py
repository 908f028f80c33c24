"""Checking that MySQL ends up with exactly the likes that were acknowledged."""

from django.db.models import Sum

from blogs.models import Blog
from thumbs.models import Thumb, ThumbCount
from thumbs.ops import jobs


class Mismatch(Exception):
    pass


def expect(what: str, found: float, acknowledged: float) -> None:
    if found != acknowledged:
        raise Mismatch(f"{what}: {found:,.0f}, but {acknowledged:,.0f} were acknowledged.")


class Ledger:
    def __init__(self) -> None:
        jobs.sync_all()
        self.likes = Thumb.objects.count()

    def settle(self, net: float) -> None:
        """Drain the backlog, and check that rows, counts and mirrors grew by `net`."""
        jobs.sync_all()
        self.likes += int(net)
        expect("Rows", Thumb.objects.count(), self.likes)
        expect("Counts", ThumbCount.objects.aggregate(n=Sum("count", default=0))["n"], self.likes)
        expect("Mirrors", Blog.objects.aggregate(n=Sum("thumb_count"))["n"], self.likes)
