"""Which reaction a like's request chooses. A slip in it must not choose the type's first."""

from collections.abc import Mapping
from functools import lru_cache

from django.http import HttpRequest, QueryDict
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from thumbs.api.query import reaction_named
from thumbs.registry import get_type

_FIELDS = frozenset({"type", "id", "liked", "reaction"})


def reaction_of(request: HttpRequest, body: Mapping[str, object], type_name: str) -> str | None:
    """Give the reaction that the body or the query names."""
    if not body.keys() <= _FIELDS:
        unknown = sorted(body.keys() - _FIELDS)[:10]
        raise ValidationError(dict.fromkeys(unknown, _("There is no such field.")))
    if body.get("type") not in (None, type_name):
        raise ValidationError({"type": _("The path names another.")})
    reaction = body.get("reaction")
    if reaction is not None and not isinstance(reaction, str):
        raise ValidationError({"reaction": _("Give a reaction's name.")})
    if query := request.META.get("QUERY_STRING"):
        for parameter, name in _parameters(query):
            if parameter == "reaction":
                if reaction not in {None, name}:
                    raise ValidationError({"reaction": _("Give only one reaction.")})
                reaction = name
            elif name in get_type(type_name).reactions:  # Any other may be a gateway's.
                raise ValidationError({parameter: _("There is no such field.")})
    return reaction


@lru_cache(maxsize=64)
def _parameters(query: str) -> tuple[tuple[str, str], ...]:
    """The few usual queries are parsed once."""
    lists = QueryDict(query).lists()
    return tuple((key, reaction_named(each)) for key, values in lists for each in values)
