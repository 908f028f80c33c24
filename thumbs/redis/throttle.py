"""Doing something once in a while across processes, for when MySQL cannot keep track."""

from thumbs.redis import keys
from thumbs.redis.client.connection import send


def claim(name: str, seconds: int) -> bool:
    return bool(send(("SET", keys.limit("once", name), 1, "NX", "EX", seconds)))


def give_back(name: str) -> None:
    send(("DEL", keys.limit("once", name)))
