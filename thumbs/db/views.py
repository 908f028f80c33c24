"""The stored views, and direct mode's memory of viewers."""

from collections.abc import Collection, Mapping
from struct import Struct
from typing import NamedTuple

from django.utils import timezone

from thumbs.db import details
from thumbs.db.dialect import sql
from thumbs.models import ViewCount, ViewCursor, ViewerBucket
from thumbs.values.items import Item
from thumbs.values.viewers import REMEMBERED_SECONDS, Viewer

BUCKETS, BUCKET_SIZE = 64, 2048
_ENTRY = Struct(">I6s")  # A time, and a viewer's digest.


class Stored(NamedTuple):
    views: int
    cursor: int  # The last slice that they include.


def counts(items: Collection[Item], cursor: str = "") -> dict[Item, Stored]:
    """Give each item's stored views, with the named cursor as of the same moment."""
    listed = list(items)
    found = sql.run(
        f"""
        SELECT j.n, COALESCE(c.count, 0), COALESCE(s.slice_id, 0) FROM {sql.item_rows()}
        {sql.left_join(ViewCount, "c", sql.same_item("c"))}
        {sql.left_join(ViewCursor, "s", "s.shard = %s")}
        """,
        [item.parts for item in listed],
        cursor,
    )
    return {listed[n - 1]: Stored(*rest) for n, *rest in found}


def of_existing(items: Collection[Item], cursor: str = "") -> dict[Item, Stored]:
    return counts(details.existing(items), cursor)


def add(views: Mapping[Item, int]) -> None:
    source, key = sql.item_rows(delta=sql.NUMBER), ["item_type", "item_id"]
    values = [(*item.parts, views[item]) for item in sorted(views)]
    sql.run(sql.upsert(source, ViewCount, key, {"count": "j.delta"}, add=True), values)


def drop(items: Collection[Item]) -> None:
    statement = sql.delete(sql.item_rows(), ViewCount, "c", sql.same_item("c"), "PRIMARY")
    sql.run(statement, [item.parts for item in items])


def is_new(viewer: Viewer, *, remember: bool) -> bool:
    """Tell whether the viewer was not seen lately. To `remember` them takes a transaction."""
    number, now = viewer.bucket % BUCKETS, int(timezone.now().timestamp())
    row = ViewerBucket.objects.filter(number=number)
    found = (row.select_for_update() if remember else row).values_list("viewers", flat=True).first()
    if found is None and remember:
        ViewerBucket.objects.bulk_create([ViewerBucket(number)], ignore_conflicts=True)
        return is_new(viewer, remember=True)
    seen, first = bytes(found or b""), 0
    while first < len(seen) and abs(now - _ENTRY.unpack_from(seen, first)[0]) >= REMEMBERED_SECONDS:
        first += _ENTRY.size
    if seen.find(viewer.digest, first) >= 0:
        return False
    if remember:
        seen = seen[first:] + _ENTRY.pack(now, viewer.digest)
        row.update(viewers=seen[-_ENTRY.size * BUCKET_SIZE :])
    return True
