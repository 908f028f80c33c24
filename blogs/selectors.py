"""Finding blogs, and what their authors have earned."""

from typing import Any

from django.db.models import Q, QuerySet, Sum

from blogs.models import Blog, Comment

NEWEST, MOST_LIKED = "newest", "most_liked"
ORDERINGS = {NEWEST: ("-pk",), MOST_LIKED: ("-thumb_count", "-pk")}


def listing(
    blogs: QuerySet[Blog, Any], *, search: str = "", ordering: str = NEWEST
) -> QuerySet[Blog, Any]:
    """Keep the blogs with all these words in their title, in an order that `page_of` can page."""
    if words := search.split():
        blogs = blogs.filter(*[Q(title__icontains=word) for word in words])
    return blogs.order_by(*ORDERINGS[ordering])


def likes_received(author_id: int) -> int:
    """Count the stored likes on a user's blogs and comments."""
    return sum(
        posts.filter(author=author_id).aggregate(likes=Sum("thumb_count", default=0))["likes"]
        for posts in (Blog.objects.all(), Comment.objects.all())
    )
