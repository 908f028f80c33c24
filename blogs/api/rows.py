"""Blogs and comments as plain rows, which cost a fraction of model instances."""

from typing import Any

from django.db.models import CharField, QuerySet
from django.db.models.expressions import RawSQL

from blogs.models import Blog, Comment
from users.models import User


class Author:
    """A row's author, with as much of a user as `people.describe` reads."""

    def __init__(self, row: Any) -> None:
        self.pk = row.author_id
        self.username: str = row.username
        self.external_id = row.external_id

    def get_username(self) -> str:
        return self.username


def _of_author(column: str) -> RawSQL:
    """Not a join: given one to a small table of users, MariaDB sorts every blog for each page."""
    sql = f"SELECT {column} FROM {User._meta.db_table} u WHERE u.id = author_id"
    return RawSQL(sql, [], CharField())


def _rfc_3339(column: str) -> RawSQL:
    """Let MySQL write the time, so that Python neither parses nor formats it."""
    return RawSQL(f"DATE_FORMAT({column}, %s)", ["%Y-%m-%dT%H:%i:%s.%fZ"], CharField())


def _rows(model: type[Blog | Comment], own_column: str) -> QuerySet[Any, Any]:
    computed = {
        "username": _of_author("username"),
        "external_id": _of_author("external_id"),
        "created": _rfc_3339("created_at"),
        "updated": _rfc_3339("updated_at"),
    }
    columns = ["pk", own_column, "content", "thumb_count", "author_id", *computed]
    return model.objects.annotate(**computed).values_list(*columns, named=True)


BLOG_ROWS = _rows(Blog, "title")
COMMENT_ROWS = _rows(Comment, "blog_id")
