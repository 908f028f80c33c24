"""Doing something once in a while across processes, for when MySQL cannot keep track."""

from thumbs.redis import keys
from thumbs.redis.client.connection import send


def claim(name: str, seconds: int) -> bool:
    key = keys.limit("once", name)
    if send(("TTL", key), probe=True) > seconds:  # The clock was set back since the last claim.
        give_back(name)
    return bool(send(("SET", key, 1, "NX", "EX", seconds), probe=True))


def give_back(name: str) -> None:
    send(("DEL", keys.limit("once", name)), probe=True)
