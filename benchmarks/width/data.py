"""Random data in which a few items, users, authors and groups have much of everything.

A blog has an integer id, reactions and views, and a comment is plain. A page is external, with
a path for its id, an owner, a group, weighted reactions, guests and views.
"""

import random
import secrets
import time
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from django.db import connection, transaction

from benchmarks.callers import strangers
from benchmarks.wrk import SKEW
from blogs.demo import texts
from blogs.models import Blog, Comment
from thumbs import reactions
from thumbs.db import views
from thumbs.models import Guest, ItemDetail
from thumbs.ops import jobs
from thumbs.redis.keys import shards
from thumbs.registry import get_type
from thumbs.sync import runs
from thumbs.values.guests import guest_id
from thumbs.values.items import Item
from thumbs.values.records import Record
from thumbs.values.tallies import PLAIN
from users import external
from users.models import User

HISTORY_MS = 45 * 86_400_000
LIKES_EACH = 25  # There is one blog, comment, page, account and host's user for so many likes.
GROUPS = [f"Section {n}" for n in range(200)]
T = TypeVar("T")


def popular(values: Sequence[T]) -> T:
    """Draw one. The first is drawn most."""
    return values[int(len(values) * random.random() ** SKEW)]


def new_page() -> str:
    return f"/{random.choice(['posts', 'docs', '文章'])}/{secrets.token_urlsafe(12)}/"


class Data:
    def __init__(self) -> None:
        self.size = 0
        self.ids: dict[str, list[Any]] = {"blog": [], "comment": [], "page": []}
        self.accounts: list[int] = []
        self.members: list[str] = []  # The host's ids.
        self.users: list[str] = []  # The keys of both.
        self.guests: list[str] = []

    def grow(self, size: int) -> None:
        """Have about this many likes."""
        more, self.size = size - self.size, size
        with transaction.atomic():
            self._add_people(more // LIKES_EACH)
            self._add_items(more // LIKES_EACH)
        self.store(self._like() for _ in range(more))
        if connection.vendor == "postgresql":  # As autovacuum soon would.
            connection.cursor().execute("VACUUM ANALYZE")
        jobs.sync_all()

    def store(self, likes: Iterable[tuple[str, object, object]]) -> None:
        """Store each (type, id, user), with a random time and reaction."""
        now, records = int(time.time() * 1000), []
        for name, item_id, user in likes:
            palette = reactions.palette(get_type(name))
            reaction = palette.stored(popular(palette.listed)) if palette else PLAIN
            ms = now - random.randrange(HISTORY_MS)
            records.append(Record.imported(Item.of(name, item_id), str(user), ms, reaction))
        runs.store(shards()[0], records)

    def fan(self, likes: int) -> User:
        """Make a host's user who likes that many pages, or all of them."""
        (key,) = external.resolve(strangers(1)).values()
        self.store(("page", page, key) for page in self.some("page", likes))
        return User.objects.get(pk=key)

    def some(self, name: str, number: int) -> list[Any]:
        return random.sample(self.ids[name], min(number, len(self.ids[name])))

    def _like(self) -> tuple[str, object, str]:
        name = random.choice(["blog", "blog", "comment", "page", "page"])
        people = self.guests if name == "page" and random.random() < 0.1 else self.users
        # One like in two is by anyone, or an item's many fans would be the same few.
        user = random.choice([popular, random.choice])(people)
        return name, random.choice([popular, popular, random.choice])(self.ids[name]), user

    def _add_people(self, number: int) -> None:
        accounts = _insert(User(username=name, password="!") for name in strangers(number))
        members = strangers(number)
        self.accounts += accounts
        self.members += members
        self.users += [*map(str, accounts), *external.resolve(members).values()]
        self.guests += map(guest_id, _insert(Guest(digest=each) for each in strangers(number)))

    def _add_items(self, number: int) -> None:
        blogs, pages = self.ids["blog"], [new_page() for _ in range(number)]
        blogs += _insert(
            Blog(author_id=popular(self.accounts), title=title, content=text * 5)
            for title, text in random.choices(texts.TOPICS, k=number)
        )
        self.ids["comment"] += _insert(
            Comment(author_id=popular(self.accounts), blog_id=popular(blogs), content=text)
            for text in random.choices(texts.COMMENTS, k=number)
        )
        self.ids["page"] += pages
        _insert(
            ItemDetail(item_type="page", item_id=page, owner=owner, group=popular(GROUPS))
            for page, owner in zip(pages, strangers(number), strict=True)
        )
        new = [
            Item.of(name, each) for name in ("blog", "page") for each in self.ids[name][-number:]
        ]
        views.add({item: random.randrange(1, 5000) for item in new})


def _insert(rows: Iterable[Any]) -> list[int]:
    """Give the new rows' keys, which MySQL does not return."""
    listed = list(rows)
    table = type(listed[0]).objects
    table.bulk_create(listed, batch_size=1000)
    return sorted(table.order_by("-pk").values_list("pk", flat=True)[: len(listed)])
