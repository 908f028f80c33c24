"""Answers that belong to no app."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from thumbs.api.problems import problem


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return problem(404, "no_such_route", _("The API has no such path. /api/v1/docs lists them."))
