from django.urls import path
from django.views.i18n import set_language

from blogs.models import Blog, Comment
from blogs.pages import accounts, reading, writing
from blogs.pages.errors import page

app_name = "pages"

urlpatterns = [
    path("", page(reading.home), name="home"),
    path("blogs/<int:pk>", page(reading.blog), name="blog"),
    path("blogs/<int:pk>/likers", page(reading.likers), name="likers"),
    path("rankings", page(reading.rankings), name="rankings"),
    path("likes", page(reading.likes), name="likes"),
    path("authors/<int:pk>", page(reading.author), name="author"),
    path("write", page(writing.write), name="write"),
    path("blogs/<int:pk>/comment", page(writing.comment), name="comment"),
    path("blogs/<int:pk>/edit", page(writing.edit), {"model": Blog}, "edit-blog"),
    path("blogs/<int:pk>/delete", page(writing.delete), {"model": Blog}, "delete-blog"),
    path("comments/<int:pk>/edit", page(writing.edit), {"model": Comment}, "edit-comment"),
    path("comments/<int:pk>/delete", page(writing.delete), {"model": Comment}, "delete-comment"),
    path("sign-in", page(accounts.sign_in), name="sign-in"),
    path("sign-up", page(accounts.sign_up), name="sign-up"),
    path("sign-out", page(accounts.sign_out), name="sign-out"),
    path("language", page(set_language), name="language"),
]
