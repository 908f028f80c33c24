"""Blogs and comments as plain rows, which cost a fraction of model instances."""

from typing import Any

from django.db.models import QuerySet

from blogs.models import Blog, Comment
from thumbs.db.expressions import of_related, rfc_3339


class Author:
    """A row's author, with as much of a user as `people.describe` reads."""

    def __init__(self, row: Any) -> None:
        self.pk = row.author_id
        self.username: str = row.username
        self.external_id = row.external_id

    def get_username(self) -> str:
        return self.username


def _rows(model: type[Blog | Comment], own_column: str) -> QuerySet[Any, Any]:
    computed = {
        "username": of_related(model, "author", "username"),
        "external_id": of_related(model, "author", "external_id"),
        "created": rfc_3339("created_at"),
        "updated": rfc_3339("updated_at"),
    }
    columns = ["pk", own_column, "content", "thumb_count", "author_id", *computed]
    return model.objects.annotate(**computed).values_list(*columns, named=True)


BLOG_ROWS = _rows(Blog, "title")
COMMENT_ROWS = _rows(Comment, "blog_id")
