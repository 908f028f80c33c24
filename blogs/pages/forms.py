from django import forms
from django.utils.translation import gettext_lazy as _

from blogs.models import Blog, Comment
from blogs.text import TextField
from users.versions import VersionedForm


class BlogForm(VersionedForm):
    class Meta:
        model = Blog
        fields = ["title", "content"]
        field_classes = {"title": TextField, "content": TextField}
        widgets = {
            "title": forms.TextInput({"autofocus": True}),
            "content": forms.Textarea({"rows": 14}),
        }
        help_texts = {"content": _("Plain text. An empty line starts a new paragraph.")}


class CommentForm(VersionedForm):
    class Meta:
        model = Comment
        fields = ["content"]
        field_classes = {"content": TextField}
        labels = {"content": _("Your comment")}
        widgets = {"content": forms.Textarea({"rows": 3})}
