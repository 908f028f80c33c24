"""What a page's button cannot see for itself: whose the session is now, and its CSRF token."""

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from thumbs.api.codec import json_response


@never_cache
@require_safe
def session(request: HttpRequest) -> HttpResponse:
    """`user` only tells one person from another, and is empty for a visitor."""
    if "Origin" in request.headers:  # Only another origin's GET has one, which CORS might allow.
        raise PermissionDenied
    key = getattr(getattr(request, "user", None), "pk", None)
    user = "" if key is None else salted_hmac(__name__, str(key), algorithm="sha256").hexdigest()
    would_begin_one = key is None and settings.CSRF_USE_SESSIONS  # A visitor's token is unchecked.
    csrf = get_token(HttpRequest() if would_begin_one else request)
    keep_cookie(request)
    return json_response({"user": user, "csrf": csrf})


def keep_cookie(request: HttpRequest) -> None:
    """Stop Django deleting the cookie of an ended session, which a sign-in may have replaced."""
    request.COOKIES.pop(settings.SESSION_COOKIE_NAME, None)
