"""The pages that only show things."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from blogs import selectors
from blogs.models import MAX_TITLE_LENGTH, Blog, Comment
from blogs.pages.cards import BLOGS, COMMENTS, cards, cards_for
from blogs.pages.forms import CommentForm
from thumbs import selectors as thumbs
from thumbs.lists.keyset import DEFAULT_LIMIT, page_of, to_cursor
from users.models import User
from users.selectors import likes_received

ORDERINGS = {selectors.NEWEST: _("Newest"), selectors.MOST_LIKED: _("Most liked")}
PERIODS = {
    "day": _("Today"),
    "trending": _("Trending"),
    "week": _("Last 7 days"),
    "month": _("Last 30 days"),
    "all": _("All time"),
}
LIKED_TYPES = {"blog": _("Blogs"), "comment": _("Comments"), "bookmark": _("Bookmarks")}
LIKERS_ON_BLOG, LIKERS_ON_PAGE = 8, 60


def home(request: HttpRequest) -> HttpResponse:
    search = request.GET.get("search", "").strip()[:MAX_TITLE_LENGTH]
    tabs = _tabs(request, "ordering", ORDERINGS)
    found = _paged(request, BLOGS.order_by(*selectors.ORDERINGS[tabs["chosen"]]), search)
    context = {"search": search, "max_length": MAX_TITLE_LENGTH, **tabs, **found}
    return render(request, "pages/home.html", context)


def blog(request: HttpRequest, pk: int) -> HttpResponse:
    post = get_object_or_404(Blog.objects.select_related("author"), pk=pk)
    comments = COMMENTS.filter(blog=post).order_by("-pk")
    context = {
        "blog": post,
        "card": cards(request.user, [post])[0],
        "likers": thumbs.likers(request.user, "blog", pk, limit=LIKERS_ON_BLOG),
        "comment_count": comments.count(),
        "form": CommentForm(),
        **_paged(request, comments),
    }
    return render(request, "pages/blog.html", context)


def comment(request: HttpRequest, pk: int) -> HttpResponse:
    """Lead to the blog's first page if the comment is on it, or else to one that starts with it."""
    blog_id = get_object_or_404(Comment.objects.only("blog"), pk=pk).blog_id
    newer = Comment.objects.filter(blog=blog_id, pk__gt=pk)[:DEFAULT_LIMIT].count()
    query = {"cursor": to_cursor(pk + 1)} if newer == DEFAULT_LIMIT else None
    return redirect(reverse("pages:blog", args=[blog_id], query=query, fragment=f"comment-{pk}"))


def likers(request: HttpRequest, pk: int) -> HttpResponse:
    post = get_object_or_404(Blog.objects.only("title"), pk=pk)
    cursor = request.GET.get("cursor")
    page = thumbs.likers(request.user, "blog", pk, cursor=cursor, limit=LIKERS_ON_PAGE)
    return render(request, "pages/likers.html", {"blog": post, "likers": page, "next": page.next})


def rankings(request: HttpRequest) -> HttpResponse:
    tabs = _tabs(request, "period", PERIODS)
    ranking = thumbs.ranking(request.user, "blog", period=tabs["chosen"])
    context = {**tabs, "cards": cards_for(request.user, BLOGS, ranking)}
    return render(request, "pages/rankings.html", context)


@login_required
def likes(request: HttpRequest) -> HttpResponse:
    tabs = _tabs(request, "type", LIKED_TYPES)
    page = thumbs.history(request.user, item_type=tabs["chosen"], cursor=request.GET.get("cursor"))
    posts = COMMENTS if tabs["chosen"] == "comment" else BLOGS
    context = {**tabs, "cards": cards_for(request.user, posts, page.results), "next": page.next}
    return render(request, "pages/likes.html", context)


def author(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    blogs, comments = BLOGS.filter(author=person), COMMENTS.filter(author=person)
    counts = {"blog_count": blogs.count(), "comment_count": comments.count()}
    if not any(counts.values()) and person != request.user:
        raise Http404  # Counting through ids must not list the accounts that never wrote.
    context = {
        "author": person,
        "likes_received": likes_received(person),
        **counts,
        **_paged(request, blogs.order_by("-pk")),
    }
    return render(request, "pages/author.html", context)


def _tabs(request: HttpRequest, name: str, labels: Mapping[str, Any]) -> dict[str, Any]:
    """Describe tabs that set one query parameter. The first is the default."""
    asked = request.GET.get(name)
    chosen = asked if asked in labels else next(iter(labels))
    return {"parameter": name, "tabs": labels, "chosen": chosen}


def _paged(request: HttpRequest, posts: QuerySet[Any], search: str = "") -> dict[str, Any]:
    page = page_of(posts, request.GET.get("cursor"), matching=selectors.titled(search))
    return {"cards": cards(request.user, page.results), "next": page.next}
