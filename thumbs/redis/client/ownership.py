"""A Redis belongs to one database, and is refused to any other.

The first database to find it empty takes it. Each process looks again every second, and the
scripts that read, write and seal compare the owner of their shard in the same call.
"""

from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, InterfaceError, OperationalError, transaction

from thumbs.db import identity, latches
from thumbs.db.testing import in_isolated_tests
from thumbs.errors import DatabaseUnavailable, ForeignRedis, RedisInTests, RedisUnavailable
from thumbs.redis import keys
from thumbs.redis.client.script import Script

RECHECK_SECONDS = 1.0
UNKNOWN, NOBODY = "(unnamed)", "(no database yet)"

set_owner = Script("set_owner")

Ask = Callable[..., Any]  # Sends one command without this check, and gives its reply.


class Ownership:
    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self._name = self._own = ""
        self._checked_at: float | None = None
        self._was_direct = False

    def own(self) -> str:
        """Give this database's identity. It is read once, or again as a test runner renames it."""
        if (name := settings.DATABASES[DEFAULT_DB_ALIAS]["NAME"]) != self._name:
            try:
                self._own = str(identity.identity())
                self._was_direct = latches.are_direct()
            except (OperationalError, InterfaceError) as error:
                raise DatabaseUnavailable from error
            self._name, self._checked_at = name, None
        return self._own

    def check(self, *, now: bool = False) -> None:
        """Raise ForeignRedis unless the Redis is this database's, or was free to take."""
        own, checked_at = self.own(), self._checked_at
        if not now and checked_at is not None and monotonic() - checked_at < RECHECK_SECONDS:
            return
        try:
            owner = self._ask(("HGET", keys.OWNER, "owner")) or self._take_if_free(own)
        except RedisUnavailable:
            if checked_at is None:
                raise
            owner = own  # The node that has this key must not stop the rest of a cluster.
        if owner != own:
            raise self.refusal(owner)
        if self._was_direct:
            self._distrust()
        self._checked_at = monotonic()

    def refusal(self, owner: str) -> ForeignRedis:
        self._checked_at = None
        return (RedisInTests if in_isolated_tests() else ForeignRedis)(owner=owner, own=self._own)

    def scan(self, pattern: str) -> Iterator[list[str]]:
        """Give pages of the matching keys on each server that has a shard, perhaps twice."""
        for shard in keys.shards():
            cursor = None
            while cursor != "0":
                command = ("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 1000)
                cursor, found = self._ask(command, near=shard.meta)
                yield found

    def _distrust(self) -> None:
        """Take the marks away, so that nothing cached before direct mode is served after it."""
        if marked := [s.meta for s in keys.shards() if self._ask(("HEXISTS", s.meta, "mark"))]:
            try:
                with transaction.atomic():
                    for meta in marked if latches.hold() else ():
                        self._ask(("HDEL", meta, "mark"))
            except (OperationalError, InterfaceError) as error:
                raise DatabaseUnavailable from error
        for tickets in filter(None, self.scan(keys.ANY_TICKET)):  # Some may have been revoked.
            self._ask(*[("UNLINK", key) for key in tickets])
        self._was_direct = False

    def _take_if_free(self, own: str) -> str:
        """Shards with no owner, as 0.1.0 left them, are this database's if it has synced them."""
        if in_isolated_tests():
            return NOBODY
        metas = {shard.meta for shard in keys.shards() if self._ask(("HGET", shard.meta, "mark"))}
        metas = metas or {key for page in self.scan(keys.ANY_META) for key in page}
        found = [self._ask(("HMGET", meta, "owner", "mark", "sealed")) for meta in metas]
        if others := {owner for owner, _, _ in found} - {None, own}:
            return str(others.pop())
        slice_ids = {each for owner, *ids in found if not owner for each in ids if each}
        try:
            if slice_ids and not identity.has_synced(slice_ids):
                return UNKNOWN
        except (OperationalError, InterfaceError) as error:
            raise DatabaseUnavailable from error
        owner: str = self._ask(set_owner((keys.OWNER,), (own, 0)))
        for meta in metas if owner == own else ():
            self._ask(set_owner((meta,), (own, 0)))
        return owner
