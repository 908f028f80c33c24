from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.urls import path
from django.views.i18n import set_language

from blogs.models import Blog, Comment
from blogs.pages import accounts, reading, writing
from blogs.pages.errors import page

app_name = "pages"

pages = [
    path("blogs/<int:pk>", page(reading.blog), name="blog"),
    path("blogs/<int:pk>/likers", page(reading.likers), name="likers"),
    path("comments/<int:pk>", page(reading.comment), name="open-comment"),
    path("rankings", page(reading.rankings), name="rankings"),
    path("likes", page(reading.likes), name="likes"),
    path("authors/<int:pk>", page(reading.author), name="author"),
    path("write", page(writing.write), name="write"),
    path("blogs/<int:pk>/comment", page(writing.comment), name="comment"),
    path("blogs/<int:pk>/edit", page(writing.edit), {"model": Blog}, "edit-blog"),
    path("blogs/<int:pk>/delete", page(writing.delete), {"model": Blog}, "delete-blog"),
    path("comments/<int:pk>/edit", page(writing.edit), {"model": Comment}, "edit-comment"),
    path("comments/<int:pk>/delete", page(writing.delete), {"model": Comment}, "delete-comment"),
    path("sign-in", page(accounts.SignIn.as_view()), name="sign-in"),
    path("sign-up", page(accounts.SignUp.as_view()), name="sign-up"),
    path("sign-out", page(accounts.SignOut.as_view()), name="sign-out"),
    path("email", page(accounts.ChangeEmail.as_view()), name="change-email"),
    path("password/change", page(accounts.ChangePassword.as_view()), name="change-password"),
    path("password/reset", page(accounts.ResetPassword.as_view()), name="reset-password"),
    path("password/new", page(accounts.NewPassword.as_view()), name="new-password"),
    path("language", page(set_language), name="language"),
]


def drop_slash(request: HttpRequest, **_: int) -> HttpResponse:
    address, mark, query = request.get_full_path().partition("?")
    return HttpResponsePermanentRedirect(address[:-1] + mark + query, preserve_request=True)


urlpatterns = [
    path("", page(reading.home), name="home"),
    *pages,
    *(path(f"{each.pattern}/", page(drop_slash)) for each in pages),
]
