"""The pages that write, change and delete. Their writes count against the API's limits."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from blogs import selectors, services
from blogs.models import Blog, Comment
from blogs.pages.errors import refused
from blogs.pages.forms import BlogForm, CommentForm
from thumbs import selectors as thumbs
from thumbs.access import admission, limits
from thumbs.db.locks import writing
from thumbs.errors import RateLimited
from users.versions import VersionedForm


@login_required
def write(request: Any) -> HttpResponse:
    def save(**text: str) -> Blog:
        return services.publish(author_id=request.user.pk, **text)

    form = BlogForm(_posted(request))
    heading, back = _("Write a blog"), reverse("pages:home")
    return _form_page(request, form, save, heading=heading, verb=_("Publish"), back=back)


@login_required
def comment(request: Any, pk: int) -> HttpResponse:
    def save(**text: str) -> Comment:
        return services.comment(author_id=request.user.pk, blog_id=pk, **text)

    blog = get_object_or_404(Blog.objects.only("title"), pk=pk)
    form, back = CommentForm(_posted(request)), blog.get_absolute_url()
    return _form_page(request, form, save, heading=blog.title, verb=_("Post comment"), back=back)


@login_required
def edit(request: HttpRequest, pk: int, model: type[Blog | Comment]) -> HttpResponse:
    def save(**text: str) -> Blog | Comment:
        services.edit(post, **text)
        return post

    post = selectors.post_to("change", model, pk, user=request.user)
    form = (BlogForm if model is Blog else CommentForm)(_posted(request), instance=post)
    heading = _("Edit the blog") if model is Blog else _("Edit the comment")
    back = post.get_absolute_url()
    return _form_page(request, form, save, heading=heading, verb=_("Save"), back=back)


@login_required
def delete(request: HttpRequest, pk: int, model: type[Blog | Comment]) -> HttpResponse:
    post = selectors.post_to("delete", model, pk, user=request.user)
    if request.method != "POST":
        likes = thumbs.state(request.user, model.__name__.lower(), pk).count
        context = {"post": post, "is_blog": model is Blog, "likes": likes}
        return render(request, "pages/delete.html", context)
    _count_write(request)
    services.delete(post)
    messages.success(request, _("Deleted."))
    if isinstance(post, Comment):
        return redirect("pages:blog", post.blog_id)
    return redirect("pages:home")


def _posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


def _form_page(
    request: HttpRequest, form: VersionedForm, save: Callable[..., Blog | Comment], **context: str
) -> HttpResponse:
    """Save a valid form. Show any other again with its text, also when it met a rate limit."""

    def show() -> HttpResponse:
        return render(request, "pages/form.html", {"form": form, **context})

    if not form.is_bound:
        return show()
    try:
        _count_write(request)
    except RateLimited as error:
        with writing():
            form.add_error(None, str(error))
        return refused(show(), error)
    with writing():
        if not form.is_valid():
            return show()
        post = save(**{name: text for name, text in form.cleaned_data.items() if name != "version"})
    messages.success(request, _("Saved."), extra_tags=request.path)  # site.js drops that draft.
    return redirect(post)


def _count_write(request: HttpRequest) -> None:
    address = limits.client_address(request.META)
    admission.admit(limits.on_writes(str(request.user.pk), address))
