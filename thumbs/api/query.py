"""Reading a request's query string."""

from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request

MAX_IDS = 100


def ids_of(request: Request, most: int = MAX_IDS) -> list[str]:
    """Give the ids of `ids=`, which has commas between them, and then those of each `id=`."""
    query = request.query_params
    ids = [each for text in query.getlist("ids") if text for each in text.split(",")]
    ids += query.getlist("id")
    if not 0 < len(ids) <= most:
        message = _("Give from 1 to %d ids, with commas between them.") % most
        raise ValidationError({"ids": message})
    return ids


def reaction_named(text: str) -> str:
    """No name has a space, so one in a query was sent as `+`."""
    return text.replace(" ", "+")
