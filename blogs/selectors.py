"""Finding blogs."""

from typing import Any

from django.db.models import Q, QuerySet

from blogs.models import Blog

NEWEST, MOST_LIKED = "newest", "most_liked"
ORDERINGS = {NEWEST: ("-pk",), MOST_LIKED: ("-thumb_count", "-pk")}


def listing(
    blogs: QuerySet[Blog, Any], *, search: str = "", ordering: str = NEWEST
) -> QuerySet[Blog, Any]:
    """Keep the blogs with all these words in their title, in an order that `page_of` can page."""
    if words := search.split():
        blogs = blogs.filter(*[Q(title__icontains=word) for word in words])
    return blogs.order_by(*ORDERINGS[ordering])
