from django import forms
from django.utils.translation import gettext_lazy as _

from blogs.models import Blog, Comment


class BlogForm(forms.ModelForm):
    class Meta:
        model = Blog
        fields = ["title", "content"]
        widgets = {
            "title": forms.TextInput({"autofocus": True}),
            "content": forms.Textarea({"rows": 14}),
        }
        help_texts = {"content": _("Plain text. An empty line starts a new paragraph.")}


class CommentForm(forms.ModelForm):
    class Meta:
        model = Comment
        fields = ["content"]
        labels = {"content": _("Your comment")}
        widgets = {"content": forms.Textarea({"rows": 3})}
