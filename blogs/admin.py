from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import CharField, QuerySet, TextField
from django.http import HttpRequest

from blogs import text
from blogs.models import Blog, Comment
from thumbs.admin.counting import CountsAhead
from thumbs.admin.related import LinksToLikes
from users.versions import VersionedAdmin


class PostAdmin(CountsAhead, LinksToLikes, VersionedAdmin):
    formfield_overrides = {kind: {"form_class": text.TextField} for kind in (CharField, TextField)}
    readonly_fields = ["thumb_count", "created_at", "updated_at"]
    list_filter = ["created_at"]
    ordering = ["-pk"]
    list_select_related = ()  # With a join to a small table, MariaDB would sort every post.

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).prefetch_related(*self.raw_id_fields)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"author": request.user.pk, **super().get_changeform_initial_data(request)}


class BlogAdmin(PostAdmin):
    fields = ["title", "author", "content", *PostAdmin.readonly_fields]
    raw_id_fields = ["author"]
    list_display = ["title", "author", "thumb_count", "created_at", "id"]
    search_fields = ["title", "=author__username"]


class CommentAdmin(PostAdmin):
    fields = ["blog", "author", "content", *PostAdmin.readonly_fields]
    raw_id_fields = ["blog", "author"]
    list_display = ["__str__", "blog", "author", "thumb_count", "created_at", "id"]
    search_fields = ["content", "=author__username"]


if settings.BLOG_SITE:
    admin.site.register(Blog, BlogAdmin)
    admin.site.register(Comment, CommentAdmin)
