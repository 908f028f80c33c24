from django.apps import AppConfig
from django.conf import settings
from django.utils.translation import gettext_lazy as _


class BlogsConfig(AppConfig):
    name = "blogs"
    verbose_name = _("Blogs")

    def ready(self) -> None:
        from blogs.models import Blog, Comment
        from thumbs.registry import register

        if settings.BLOG_SITE:
            register(
                Blog,
                count_field="thumb_count",
                likers=True,
                rankings=True,
                views=True,
                reactions=settings.BLOG_REACTIONS,
                owner="author",
            )
            register(Comment, count_field="thumb_count", likers=True, rankings=True, owner="author")
            register(Blog, "bookmark")
