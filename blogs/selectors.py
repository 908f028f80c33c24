"""Finding blogs and comments."""

from typing import Any

from django.db.models import Q

from blogs.errors import NotTheAuthor
from blogs.models import Action, Blog, Comment
from thumbs.errors import ItemNotFound

NEWEST, MOST_LIKED = "newest", "most_liked"
ORDERINGS = {NEWEST: ("-pk",), MOST_LIKED: ("-thumb_count", "-pk")}


def titled(search: str) -> Q:
    """Match the blogs with all these words in their title. No index serves that."""
    return Q(*[Q(title__icontains=word) for word in search.replace("\0", " ").split()])


def post_to(action: Action, model: type[Blog | Comment], pk: int, *, user: Any) -> Blog | Comment:
    """Give a post that the user may change or delete, or raise."""
    post = model.objects.filter(pk=pk).first()
    if post is None:
        raise ItemNotFound
    if not post.allows(user, action):
        raise NotTheAuthor
    return post
