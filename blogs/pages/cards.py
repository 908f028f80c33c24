"""Posts with the viewer's states, so that a page's buttons are right before any script runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Left

from blogs.models import Blog, Comment
from thumbs import selectors
from thumbs.registry import types_of
from thumbs.values.states import State

EXCERPT_LENGTH = 240

# With a join to a small table of authors, MariaDB would sort every post for each page.
BLOGS = (
    Blog.objects.prefetch_related("author")
    .defer("content")
    .annotate(excerpt=Left("content", EXCERPT_LENGTH))
)
COMMENTS = Comment.objects.prefetch_related("author")


@dataclass
class Card:
    post: Blog | Comment
    states: dict[str, State]  # By type.
    source: Any = None  # The entry of a ranking or a history that led to the post.


def cards(viewer: Any, posts: Sequence[Blog | Comment]) -> list[Card]:
    by_id = {str(post.pk): Card(post, {}) for post in posts}
    for item_type in types_of(type(posts[0])) if posts else ():
        for state in selectors.states(viewer, item_type.name, by_id):
            by_id[state.id].states[state.type] = state
    return list(by_id.values())


def cards_for(viewer: Any, posts: QuerySet[Any], entries: Iterable[Any]) -> list[Card]:
    """Give a card for each entry of a ranking or a history whose post is still there."""
    by_pk = {int(entry.id): entry for entry in entries}
    found = posts.in_bulk(by_pk)
    made = cards(viewer, [found[pk] for pk in by_pk if pk in found])
    for card in made:
        card.source = by_pk[card.post.pk]
    return made
