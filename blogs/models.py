"""Blogs and their comments."""

from typing import Any, Literal

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from blogs.fields import TitleField
from thumbs.access.staff import staff_may
from thumbs.fields import ThumbCountField

MAX_TITLE_LENGTH = 200
MAX_BLOG_LENGTH = 50_000  # Even in percent-encoded emoji, this fits in a request body.
MAX_COMMENT_LENGTH = 5_000

Action = Literal["change", "delete"]


class Post(models.Model):
    """Something that a user wrote and others can like."""

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("author"))
    thumb_count = ThumbCountField(_("likes"))
    created_at = models.DateTimeField(_("created at"), default=timezone.now, editable=False)
    updated_at = models.DateTimeField(_("updated at"), auto_now=True)

    class Meta:
        abstract = True

    def allows(self, user: Any, action: Action) -> bool:
        permission = f"blogs.{action}_{self._meta.model_name}"
        return user.pk == self.author_id or staff_may(user, permission)


class Blog(Post):
    title = TitleField(_("title"), max_length=MAX_TITLE_LENGTH)
    content = models.TextField(_("content"), max_length=MAX_BLOG_LENGTH)

    class Meta:
        verbose_name = _("blog")
        verbose_name_plural = _("blogs")
        default_related_name = "blogs"
        indexes = [models.Index(fields=["thumb_count", "id"], name="blog_most_liked")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("pages:blog", args=[self.pk])


class Comment(Post):
    blog = models.ForeignKey(Blog, models.CASCADE, verbose_name=_("blog"))
    content = models.TextField(_("content"), max_length=MAX_COMMENT_LENGTH)

    class Meta:
        verbose_name = _("comment")
        verbose_name_plural = _("comments")
        default_related_name = "comments"

    def __str__(self) -> str:
        return self.content[:50]

    def get_absolute_url(self) -> str:
        return reverse("pages:open-comment", args=[self.pk])
