"""What Redis knows of one user's likes, to lay over a query of the stored ones."""

from contextlib import suppress

from thumbs.db import stored
from thumbs.errors import RedisUnavailable
from thumbs.redis import waiting
from thumbs.redis.keys import shards
from thumbs.sync.strangers import strangers


def cached(user: str, type_name: str) -> tuple[list[str], list[str]]:
    """Give ids that the user likes, and ids that they do not. All unsynced changes are there.

    Call it before reading the rows, so that a change that is synced meanwhile is in either.
    """
    states: dict[str, bool] = {}
    for shard in shards():
        with suppress(RedisUnavailable):
            found = waiting.cached_states(shard, user)
            if found and not strangers(shard, stored.people([user])):
                states |= {item.id: on for item, on in found.items() if item.type == type_name}
    return [i for i, on in states.items() if on], [i for i, on in states.items() if not on]
