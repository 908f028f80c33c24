from typing import Any

from django.conf import settings
from django.contrib import admin

from blogs.models import Blog, Comment


class PostAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    readonly_fields = ["thumb_count", "created_at", "updated_at"]
    list_filter = ["created_at"]
    ordering = ["-pk"]
    show_full_result_count = False

    def get_changeform_initial_data(self, request: Any) -> dict[str, Any]:
        return {"author": request.user.pk, **super().get_changeform_initial_data(request)}


class BlogAdmin(PostAdmin):
    fields = ["title", "author", "content", *PostAdmin.readonly_fields]
    raw_id_fields = ["author"]
    list_display = ["title", "author", "thumb_count", "created_at", "id"]
    list_select_related = ["author"]
    search_fields = ["title", "=author__username"]


class CommentAdmin(PostAdmin):
    fields = ["blog", "author", "content", *PostAdmin.readonly_fields]
    raw_id_fields = ["blog", "author"]
    list_display = ["__str__", "blog", "author", "thumb_count", "created_at", "id"]
    list_select_related = ["blog", "author"]
    search_fields = ["content", "=author__username"]


if settings.BLOG_SITE:
    admin.site.register(Blog, BlogAdmin)
    admin.site.register(Comment, CommentAdmin)
