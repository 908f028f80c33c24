"""A form acts once, however often the browser sends it.

Django masks the CSRF token anew for each page, so a request with the same body is the same form
sent again. It gets the first one's redirect and cookies, which may hold a new session or a message.
Any other answer means that the form did nothing, and may be sent again.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from time import monotonic, sleep

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from blogs.pages.errors import error_page
from thumbs.db.outages import DATABASE_OUTAGES
from thumbs.errors import ThumbsError
from users import expiry
from users.models import Submission

WAIT_SECONDS = 10
KEPT, KEPT_FOR_VISITORS = timedelta(hours=1), timedelta(minutes=1)

View = Callable[[HttpRequest], HttpResponse]


class AlreadySent(ThumbsError):
    code = "already_sent"
    status = 409
    message = _("It may have been saved. Look for the result before you send it again.")


def once(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.COOKIES.get(settings.CSRF_COOKIE_NAME) or not _is_form(request):
            return get_response(request)
        key = _key(request, request.COOKIES)
        with suppress(*DATABASE_OUTAGES):  # The view will meet the outage, and answer for it.
            if answer := _earlier_answer(request, key):
                return answer
        response = get_response(request)
        with suppress(*DATABASE_OUTAGES):
            _keep(request, key, response)
        return response

    return middleware


def _is_form(request: HttpRequest) -> bool:
    return (
        request.method == "POST"
        and request.content_type == "application/x-www-form-urlencoded"
        and b"csrfmiddlewaretoken=" in request.body
    )


def _key(request: HttpRequest, cookies: dict[str, str]) -> str:
    """The cookies tie it to one browser and one sign-in, so that nobody else gets the answer."""
    names = settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME
    sent = repr(([cookies.get(name, "") for name in names], request.get_full_path(), request.body))
    return salted_hmac(__name__, sent, algorithm="sha256").hexdigest()


def _earlier_answer(request: HttpRequest, key: str) -> HttpResponse | None:
    """Wait for the answer to the same form. None means that this request is the one to act."""
    expiry.prune(Submission.objects.filter(expires_at__lte=timezone.now()))
    deadline, claim = monotonic() + WAIT_SECONDS, {"expires_at": timezone.now() + KEPT}
    while True:
        first, is_ours = Submission.objects.get_or_create(key=key, defaults=claim)
        if is_ours:
            return None
        if first.location:
            response = HttpResponseRedirect(first.location)
            for cookie in first.cookies:
                response.cookies.load(cookie)
            return response
        if monotonic() > deadline:
            return error_page(request, AlreadySent())
        sleep(0.05)


def _keep(request: HttpRequest, key: str, response: HttpResponse) -> None:
    if not isinstance(response, HttpResponseRedirect):
        Submission.objects.filter(key=key).delete()
        return
    # The form stays on show until the next page loads, so it may come again with the new cookies.
    renewed = {name: each.value for name, each in response.cookies.items()}
    keys = {key, _key(request, request.COOKIES | renewed)}
    answer = {
        "location": response.url,
        "cookies": [each.OutputString() for each in response.cookies.values()],
        "expires_at": timezone.now() + (KEPT if request.user.pk else KEPT_FOR_VISITORS),
    }
    for each in keys:
        Submission.objects.update_or_create(key=each, defaults=answer)
