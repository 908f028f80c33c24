from django.contrib.auth.models import User
from django.db import models
from vote.models import VoteModel


class Blog(VoteModel):
    author = models.ForeignKey(User, models.CASCADE)
    title = models.CharField(max_length=200)
    content = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
