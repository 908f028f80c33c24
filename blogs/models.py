"""Blogs and their comments."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from thumbs.fields import ThumbCountField

MAX_BLOG_LENGTH = 100_000
MAX_COMMENT_LENGTH = 5_000


class Post(models.Model):
    """Something that a user wrote and others can like."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("author"))
    thumb_count = ThumbCountField(_("likes"))
    created_at = models.DateTimeField(_("created at"), auto_now_add=True)
    updated_at = models.DateTimeField(_("updated at"), auto_now=True)

    class Meta:
        abstract = True


class Blog(Post):
    title = models.CharField(_("title"), max_length=200)
    content = models.TextField(_("content"), max_length=MAX_BLOG_LENGTH)

    class Meta:
        verbose_name = _("blog")
        verbose_name_plural = _("blogs")
        default_related_name = "blogs"
        indexes = [models.Index(fields=["thumb_count", "id"], name="blog_most_liked")]

    def __str__(self) -> str:
        return self.title


class Comment(Post):
    blog = models.ForeignKey(Blog, models.CASCADE, verbose_name=_("blog"))
    content = models.TextField(_("content"), max_length=MAX_COMMENT_LENGTH)

    class Meta:
        verbose_name = _("comment")
        verbose_name_plural = _("comments")
        default_related_name = "comments"

    def __str__(self) -> str:
        return self.content[:50]
