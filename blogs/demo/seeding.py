"""Filling an empty database. The same sizes always give the same texts and likes."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from random import Random
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import AnonymousUser
from django.core.management.color import no_style
from django.db import connection
from django.db.models import Model
from django.utils import timezone
from tqdm import tqdm

from blogs.demo import texts
from blogs.models import Blog, Comment
from thumbs import selectors, services
from thumbs.registry import get_type
from thumbs.values.batches import batched
from users.models import User

BATCH = 1000
HISTORY = timedelta(days=90)
MOST_LIKES = 500
VIEWED_BLOGS = 50


class Seeder:
    def __init__(self, *, users: int, blogs: int, quiet: bool = False) -> None:
        self.user_ids = range(1, users + 1)
        self.blog_ids = range(1, blogs + 1)
        self.quiet = quiet
        self.random = Random(0)
        self.now = timezone.now()

    def add_users(self) -> list[User]:
        unusable = make_password(None)
        users = [
            User(pk=n, username=f"reader{n}", password=unusable, date_joined=self.now - HISTORY)
            for n in self.user_ids
        ]
        self._insert(User, users, len(users))
        return users

    def add_blogs(self) -> None:
        self._insert(Blog, map(self._blog, self.blog_ids), len(self.blog_ids))

    def add_comments(self) -> range:
        blog_ids = [n for n in self.blog_ids for _ in range(self.random.randint(0, 4))]
        comments = (
            Comment(
                pk=pk,
                blog_id=blog_id,
                author_id=self.random.choice(self.user_ids),
                content=texts.COMMENTS[pk % len(texts.COMMENTS)],
                created_at=self.now - self._age(blog_id) * 0.9,
            )
            for pk, blog_id in enumerate(blog_ids, 1)
        )
        self._insert(Comment, comments, len(blog_ids))
        return range(1, len(blog_ids) + 1)

    def add_likes(self, item_type: str, item_ids: Sequence[int], *, usual: int) -> int:
        """Give most items a few likes, and a few items many. Return how many were made."""
        total = 0
        choices: list[bool | str] = [*get_type(item_type).reactions] or [True]
        weights = [3**-place for place in range(len(choices))]  # Most people choose the first.
        choose = Random(0).choices
        for batch in self._batches(item_ids, len(item_ids), f"{item_type} likes"):
            likes = [
                (str(user_id), item_type, item_id, choose(choices, weights)[0])
                for item_id in batch
                for user_id in self._likers(usual)
            ]
            total += len(services.set_many(likes))
        return total

    def add_views(self) -> None:
        """Give the newest blogs more viewers than likers. A view takes a call of its own."""
        for state in selectors.states(AnonymousUser(), "blog", self.blog_ids[-VIEWED_BLOGS:]):
            for visitor in range(state.count + self.random.randint(1, state.count + 1)):
                services.view(AnonymousUser(), "blog", state.id, visitor=f"demo {visitor}")

    def _likers(self, usual: int) -> list[int]:
        wanted = int(usual * self.random.lognormvariate(0, 0.9))
        return self.random.sample(
            self.user_ids, min(wanted, MOST_LIKES, len(self.user_ids) * 2 // 3)
        )

    def _blog(self, pk: int) -> Blog:
        repeats, place = divmod(pk - 1, len(texts.TOPICS))
        title, opening = texts.TOPICS[place]
        paragraphs = texts.ENGLISH_PARAGRAPHS if opening.isascii() else texts.CHINESE_PARAGRAPHS
        return Blog(
            pk=pk,
            author_id=self.random.choice(self.user_ids),
            title=f"{title} ({repeats + 1})" if repeats else title,
            content="\n\n".join([opening, *self.random.sample(paragraphs, 2)]),
            created_at=self.now - self._age(pk),
        )

    def _age(self, blog_id: int) -> timedelta:
        return HISTORY * (1 - blog_id / (len(self.blog_ids) + 1))

    def _insert(self, model: type[Model], rows: Iterable[Any], total: int) -> None:
        for batch in self._batches(rows, total, f"{model._meta.model_name}s"):
            model._default_manager.bulk_create(batch)
        with connection.cursor() as cursor:  # PostgreSQL would give these keys out again.
            for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
                cursor.execute(statement)

    def _batches(self, values: Iterable[Any], total: int, name: str) -> Iterator[list[Any]]:
        with tqdm(total=total, desc=name, disable=self.quiet or None, leave=False) as progress:
            for batch in batched(values, BATCH):
                yield batch
                progress.update(len(batch))
