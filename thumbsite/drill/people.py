"""Who calls in a drill, and with which credentials."""

import random
from collections.abc import Sequence
from itertools import count

import jwt

from thumbsite.drill.clock import Clock

Headers = dict[str, str]
HOST_USERS = 60
WEIGHTS = {"like": 1, "love": 3, "down": -1}
ADDRESSES = 1000
ADDRESS_RATE = "100/min"  # Reached only by a caller who keeps to one address.


def name_of(person: int) -> str:
    """Give an account's username, as `seed_demo` makes them, or the host's id for its user."""
    return f"reader{person}"


def number_of(username: str | None) -> int:
    """Tell who a user's row stands for, which its primary key cannot. Nobody is 0."""
    return int(username.partition("reader")[2]) if username else 0


class People:
    """Each has a number. Those with a token have an account, and the rest are the host's users."""

    def __init__(self, tokens: Sequence[str], key: str, jwt_secret: str, clock: Clock) -> None:
        self.tokens = dict(enumerate(tokens, 1))
        self.numbers = list(range(1, len(tokens) + HOST_USERS + 1))
        self._key, self._jwt_secret, self._clock = key, jwt_secret, clock
        self._calls = count()

    def login(self, person: int) -> Headers:
        """An account sends its token. For a host's user it is the service key or a JWT."""
        if person in self.tokens:
            return self.bearer(self.tokens[person])
        if random.getrandbits(1):
            return self.bearer(self._key) | {"Thumbs-User": name_of(person)}
        expiry = int(self._clock.now()) // 60 * 60 + 900
        claims = {"sub": name_of(person), "aud": "thumbsite", "exp": expiry}
        return self.bearer(jwt.encode(claims, self._jwt_secret))

    def wrong_login(self, person: int) -> Headers:
        headers = self.login(person)
        headers["Authorization"] = headers["Authorization"][:-12] + "A" * 12
        return headers

    def bearer(self, secret: str) -> Headers:
        return self.visitor() | {"Authorization": f"Bearer {secret}"}

    def visitor(self) -> Headers:
        high, low = divmod(next(self._calls) % ADDRESSES, 256)
        return {"X-Forwarded-For": f"10.0.{high}.{low}"}
