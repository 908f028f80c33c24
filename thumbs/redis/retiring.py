"""Taking the shards of an old layout out of use."""

from collections.abc import Sequence

from thumbs.redis import slices
from thumbs.redis.client.connection import send, send_many
from thumbs.redis.client.script import Script
from thumbs.redis.keys import Shard

_retire = Script("retire")


def any_present(shards: Sequence[Shard]) -> bool:
    """Tell whether this Redis has any of the shards, in use or retired."""
    return any(send_many([("EXISTS", shard.meta) for shard in shards]))


def retire(shards: Sequence[Shard]) -> bool:
    """False if a change waits in any of them."""
    return all(send_many([_retire((each.meta, each.open, each.sealed)) for each in shards]))


def erase(shard: Shard) -> None:
    """Free a retired shard's memory, ahead of its keys' expiry."""
    cursor = "0"
    while True:
        cursor, cached = slices.scan(shard, shard.cached, cursor)
        send(("UNLINK", shard.meta, *shard.views, *cached))
        if cursor == "0":
            return
