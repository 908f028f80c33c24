"""Answers that belong to no app."""

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from thumbs.api.problems import problem


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    text = _("The API has no such path. %s lists them.") % reverse("docs")
    return problem(404, "no_such_route", text)
