from django.contrib.auth.models import User
from django.db import models
from vote.models import VoteModel

from thumbs.fields import ThumbCountField


class Blog(VoteModel):
    author = models.ForeignKey(User, models.CASCADE)
    title = models.CharField(max_length=200)
    content = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    likes = ThumbCountField(db_default=0)  # django-vote keeps its counts in this row too.
