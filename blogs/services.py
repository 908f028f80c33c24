"""Writing, for the API and the pages. Callers check the text and who may change it."""

from django.db import IntegrityError, transaction
from django.utils import timezone

from blogs.models import Blog, Comment
from thumbs.errors import ItemNotFound, UserNotFound


def publish(*, author_id: int, title: str, content: str) -> Blog:
    try:
        return Blog.objects.create(author_id=author_id, title=title, content=content)
    except IntegrityError:
        raise UserNotFound from None


def comment(*, author_id: int, blog_id: int, content: str) -> Comment:
    try:
        return Comment.objects.create(author_id=author_id, blog_id=blog_id, content=content)
    except IntegrityError:  # Only the foreign key can tell without a race that the blog is there.
        raise ItemNotFound from None


def edit(post: Blog | Comment, **text: str) -> None:
    """Change just these fields. Unlike `save()`, this cannot bring back a deleted post."""
    if text:
        type(post).objects.filter(pk=post.pk).update(**text, updated_at=timezone.now())


@transaction.atomic
def delete(post: Blog | Comment) -> None:
    """Delete a post with its comments and likes. The lock holds back comments that are arriving."""
    type(post).objects.select_for_update().filter(pk=post.pk).exists()
    post.delete()
