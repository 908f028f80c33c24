"""`{% thumb_script %}` once in a page, and `{% thumb_button item %}` wherever a button goes."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from django import template
from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import Model
from django.forms.utils import flatatt
from django.middleware.csrf import get_token
from django.shortcuts import resolve_url
from django.templatetags.static import static
from django.urls import NoReverseMatch, reverse
from django.utils.html import format_html

from thumbs import selectors
from thumbs.registry import get_type, type_of
from thumbs.values.states import State

register = template.Library()

ADDONS = ("guests", "live", "reactions", "views")  # The script loads each at its first use.


@register.simple_tag(takes_context=True)
def thumb_script(context: template.Context, namespace: str = "", **options: Any) -> str:
    """Load the button, and tell it this project's API, CSRF token and sign-in page."""
    request = getattr(context, "request", None)
    route = f"{namespace}:thumbs-states" if namespace else "thumbs-states"
    defaults: dict[str, object] = {
        "addons": {name: static(f"thumbs/thumb-button/{name}.js") for name in ADDONS},
        "api": reverse(route, args=["type"]).removesuffix("/thumbs/type"),
        "csrf": get_token(request) if request else "",
        "csrf_header": settings.CSRF_HEADER_NAME.removeprefix("HTTP_").replace("_", "-"),
    }
    if request:  # A sign-in outdates the page's token.
        is_hidden = settings.CSRF_USE_SESSIONS or settings.CSRF_COOKIE_HTTPONLY
        defaults |= (
            {"ask_session": True} if is_hidden else {"csrf_cookie": settings.CSRF_COOKIE_NAME}
        )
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
    attributes |= _item_attributes("thumb_button", item, type, state)
    return format_html("<thumb-button{}></thumb-button>", _attributes(attributes))


@register.simple_tag
def thumb_views(
    item: object, type: str | None = None, state: State | None = None, **attributes: Any
) -> str:
    """Count a view of the item and show its views. With `passive=True`, only show them."""
    attributes |= _item_attributes("thumb_views", item, type, state)
    return format_html("<thumb-views{}></thumb-views>", _attributes(attributes))


@register.simple_tag(takes_context=True)
def thumb_states(context: template.Context, objects: Iterable[Model]) -> list[Model]:
    """`{% thumb_states posts as posts %}` gives each its `thumbs`, for the request's user."""
    user = getattr(getattr(context, "request", None), "user", None) or context.get("user")
    return selectors.attach_states(user or AnonymousUser(), objects)


def _item_attributes(
    tag: str, item: object, type: str | None, state: State | None
) -> dict[str, Any]:
    if type:
        item_type = get_type(type)
    elif isinstance(item, Model):
        item_type = type_of(item.__class__)
    else:
        raise ValueError(f"{tag} needs a model instance, or an id and a type; got {item!r}.")
    item_id = item_type.id_of(item) if isinstance(item, Model) else str(getattr(item, "pk", item))
    attributes: dict[str, Any] = {"type": item_type.name, "item": item_id}
    if isinstance(attached := getattr(item, "thumbs", None), State):
        state = state or (attached if attached.type == item_type.name else None)
    if state:
        attributes |= {"count": state.count, "liked": state.liked, "stale": not state.live}
        optional = ("reaction", "counts", "score", "views")
        attributes |= {name: getattr(state, name, None) for name in optional}
    return attributes


def _attributes(values: dict[str, Any]) -> str:
    """A mapping becomes JSON, whose values may be lazy translations."""
    return flatatt(
        {
            name.replace("_", "-"): (
                json.dumps(dict(value), default=str) if isinstance(value, Mapping) else value
            )
            for name, value in values.items()
        }
    )
