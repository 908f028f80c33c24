"""`{% thumb_script %}` once in a page, and `{% thumb_button item %}` wherever a button goes."""

from contextlib import suppress
from typing import Any

from django import template
from django.conf import settings
from django.db.models import Model
from django.forms.utils import flatatt
from django.middleware.csrf import get_token
from django.shortcuts import resolve_url
from django.templatetags.static import static
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html

from thumbs.registry import get_type, type_of
from thumbs.values.states import State

register = template.Library()


@register.simple_tag(takes_context=True)
def thumb_script(context: template.Context, namespace: str = "", **options: str) -> str:
    """Load the button, and tell it this project's API, CSRF token and sign-in page."""
    request = getattr(context, "request", None)
    route = f"{namespace}:thumbs-states" if namespace else "thumbs-states"
    defaults = {
        "api": reverse(route, args=["type"]).removesuffix("/thumbs/type"),
        "csrf": get_token(request) if request else "",
        "csrf_header": settings.CSRF_HEADER_NAME.removeprefix("HTTP_").replace("_", "-"),
    }
    with suppress(NoReverseMatch):
        defaults["sign_in"] = resolve_url(settings.LOGIN_URL)
    data = {f"data_{name}": value for name, value in (defaults | options).items()}
    source = static("thumbs/thumb-button.js")
    return format_html('<script defer src="{}"{}></script>', source, _attributes(data))


@register.simple_tag
def thumb_button(
    item: object, type: str | None = None, state: State | None = None, **attributes: Any
) -> str:
    """Show the button of a model instance, or of an id and its `type`.

    With a `state` from `selectors.states`, the button need not ask for it.
    """
    if type:
        item_type = get_type(type)
    elif isinstance(item, Model):
        item_type = type_of(item.__class__)
    else:
        raise ValueError(f"thumb_button needs a model instance, or an id and a type; got {item!r}.")
    attributes |= {"type": item_type.name, "item": str(getattr(item, "pk", item))}
    if state:
        attributes |= {"count": str(state.count), "liked": state.liked}
    return format_html("<thumb-button{}></thumb-button>", _attributes(attributes))


def _attributes(values: dict[str, Any]) -> str:
    return flatatt({name.replace("_", "-"): value for name, value in values.items()})
