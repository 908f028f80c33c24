"""Small pieces that the site's templates share."""

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.html import format_html

from blogs.models import Action, Post
from users.models import User

register = template.Library()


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


@register.simple_tag
def registration_is_open() -> bool:
    return settings.OPEN_REGISTRATION
