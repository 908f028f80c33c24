"""Blogs and comments in JSON.

The declared fields check input and describe the output to OpenAPI. The output itself is built
straight from a row, in a fraction of the time that a walk over the fields would take.
"""

from typing import Any

from rest_framework import serializers

from blogs.api.rows import Author
from blogs.models import MAX_BLOG_LENGTH, MAX_COMMENT_LENGTH, MAX_TITLE_LENGTH
from blogs.text import validate_visible
from thumbs.api.mixins import ThumbsMixin
from thumbs.api.serializers import PersonSerializer
from thumbs.values.people import describe


class PostSerializer(ThumbsMixin):
    id = serializers.CharField(read_only=True)
    author = PersonSerializer(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)
    updated_at = serializers.DateTimeField(read_only=True)

    def to_representation(self, instance: Any) -> dict[str, Any]:
        state = self.state_of(instance)
        return {
            "id": state.id,
            **self.own_fields(instance),
            "content": instance.content,
            "author": describe(Author(instance)),
            "thumb_count": state.count,
            "liked": state.liked,
            "live": state.live,
            "created_at": instance.created,
            "updated_at": instance.updated,
        }

    def own_fields(self, row: Any) -> dict[str, str]:
        raise NotImplementedError


class BlogSerializer(PostSerializer):
    """A blog, with its live count and whether the caller likes it."""

    thumb_type = "blog"

    title = serializers.CharField(max_length=MAX_TITLE_LENGTH, validators=[validate_visible])
    content = serializers.CharField(max_length=MAX_BLOG_LENGTH, validators=[validate_visible])

    def own_fields(self, row: Any) -> dict[str, str]:
        return {"title": row.title}


class CommentSerializer(PostSerializer):
    """A comment, with its live count and whether the caller likes it."""

    thumb_type = "comment"

    blog = serializers.CharField(read_only=True, help_text="The blog's id.")
    content = serializers.CharField(max_length=MAX_COMMENT_LENGTH, validators=[validate_visible])

    def own_fields(self, row: Any) -> dict[str, str]:
        return {"blog": str(row.blog_id)}
