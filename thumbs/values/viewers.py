"""Viewers and their addresses, as hashes that mean nothing without SECRET_KEY."""

from functools import cache
from hashlib import blake2s
from typing import NamedTuple, Self

from django.conf import settings
from django.utils.crypto import salted_hmac

from thumbs.values.items import Item

REMEMBERED_SECONDS = 30 * 60


class Viewer(NamedTuple):
    """One viewer of one item. Nothing links it to the same viewer of another."""

    bucket: int
    digest: bytes

    @classmethod
    def of(cls, name: str, item: Item) -> Self:
        hashed = _hash(f"{item}\n{name}", 10)
        return cls(int.from_bytes(hashed[:4]), hashed[4:])


def bucket_of(address: str) -> str:
    """Give one of 65,536 names, each of which many addresses have."""
    return _hash(address, 2).hex()


def _hash(text: str, size: int) -> bytes:
    data = text.encode(errors="surrogatepass")
    return blake2s(data, digest_size=size, key=_key(settings.SECRET_KEY)).digest()


@cache
def _key(secret: str) -> bytes:
    return salted_hmac("thumbs.viewers", "", secret, algorithm="sha256").digest()
