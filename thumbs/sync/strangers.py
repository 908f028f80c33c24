"""Noticing that a user's key has passed to another person while changes wait under it."""

from collections.abc import Mapping

from thumbs.redis import entries
from thumbs.redis.keys import Shard
from thumbs.values.people import differ


def strangers(shard: Shard, present: Mapping[str, str]) -> set[str]:
    """Give the keys whose unsynced changes were not made by the user who has the key now.

    `present` has each user's fingerprint, as `stored.people` gives it.
    """
    users = [user for user, fingerprint in present.items() if fingerprint]
    cached = entries.fingerprints(shard, users)
    return {user for user, found in zip(users, cached, strict=True) if differ(found, present[user])}
