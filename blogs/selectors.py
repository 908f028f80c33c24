"""Finding blogs and comments."""

from typing import Any

from django.db.models import Q, QuerySet

from blogs.errors import NotTheAuthor
from blogs.models import Action, Blog, Comment
from thumbs.errors import ItemNotFound

NEWEST, MOST_LIKED = "newest", "most_liked"
ORDERINGS = {NEWEST: ("-pk",), MOST_LIKED: ("-thumb_count", "-pk")}


def listing(
    blogs: QuerySet[Blog, Any], *, search: str = "", ordering: str = NEWEST
) -> QuerySet[Blog, Any]:
    """Keep the blogs with all these words in their title, in an order that `page_of` can page."""
    if words := search.split():
        blogs = blogs.filter(*[Q(title__icontains=word) for word in words])
    return blogs.order_by(*ORDERINGS[ordering])


def post_to(action: Action, model: type[Blog | Comment], pk: int, *, user: Any) -> Blog | Comment:
    """Give a post that the user may change or delete, or raise."""
    post = model.objects.filter(pk=pk).first()
    if post is None:
        raise ItemNotFound
    if not post.allows(user, action):
        raise NotTheAuthor
    return post
