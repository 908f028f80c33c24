"""Small pieces that the site's templates share."""

import re

from django import template
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext

from blogs.models import Action, Post
from users.models import User

register = template.Library()

_SECRET = re.compile("password|csrfmiddlewaretoken")
_NOT_TYPED = re.compile("_.*|initial-.*|version|next|language|action|index|select_across|post")


@register.simple_tag
def avatar(user: User) -> str:
    hue = user.pk * 137 % 360  # The golden angle keeps neighbours' colours apart.
    markup = '<span class="avatar" style="--hue: {}" aria-hidden="true">{}</span>'
    return format_html(markup, hue, user.username[:1].upper())


@register.simple_tag(takes_context=True)
def allowed(context: template.Context, action: Action, post: Post) -> bool:
    return post.allows(context["user"], action)


@register.simple_tag(takes_context=True)
def sign_in_url(context: template.Context, post: Post | None = None) -> str:
    """Give the address of a sign-in that returns to this page, at the post's card."""
    place = f"#{post._meta.model_name}-{post.pk}" if post else ""
    return reverse("pages:sign-in", query={"next": context["request"].get_full_path() + place})


@register.filter
def sent_values(request: HttpRequest | str) -> dict[str, list[str]]:
    """Give what a form sent, less its secrets. Some error pages have no request."""
    fields = request.POST.lists() if isinstance(request, HttpRequest) else ()
    return {name: values for name, values in fields if not _SECRET.search(name)}


@register.filter
def sent_texts(request: HttpRequest | str) -> list[tuple[str, str]]:
    """Give what a person put in a form. A model's field has its name, with spaces, as its label."""
    return [
        (gettext(name.replace("_", " ")), ", ".join(values))
        for name, values in sent_values(request).items()
        if any(values) and not _NOT_TYPED.fullmatch(name)
    ]


@register.simple_tag
def registration_is_open() -> bool:
    return settings.OPEN_REGISTRATION
