"""The ways by which an alert reaches people: mail to ADMINS, and Apprise's services."""

import logging
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache, partial
from hashlib import sha256
from math import inf
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from django.conf import settings
from django.core import checks
from django.core.mail import mail_admins

from thumbs import extras
from thumbs.conf import conf

if TYPE_CHECKING:
    from apprise import Apprise

logger = logging.getLogger(__name__)

TIMEOUT = 5
REST_SECONDS = 60  # After a failure. The sync's worker waits for each try.

_failed_at: dict[str, float] = {}


class Channel(NamedTuple):
    suffix: str  # Follows a problem's name in the record of what was sent. Empty for mail.
    send: Callable[[str, str], bool]  # Takes a subject and a text, and tells whether they went.


def every() -> list[Channel]:
    """Each has a record of its own, so one that fails is tried again and the others are not."""
    urls = {sha256(url.encode()).hexdigest()[:8]: url for url in conf().alert_urls}
    return [
        Channel("", _mail),
        *(Channel(f".{digest}", partial(_notify, url)) for digest, url in urls.items()),
    ]


@checks.register("thumbs")
def check_urls(**_: object) -> list[checks.Error]:
    urls = conf().alert_urls
    if isinstance(urls, str):
        return [checks.Error("THUMBS_ALERT_URLS must be a list of URLs.", id="thumbs.E105")]
    return (extras.require("alerts", "THUMBS_ALERT_URLS") if urls else []) or [
        checks.Error(f"Apprise cannot use alert URL number {number}.", id="thumbs.E105")
        for number, url in enumerate(urls, 1)  # A URL holds a secret, so it is not shown.
        if not _service(url)
    ]


def _mail(subject: str, text: str) -> bool:
    try:
        # The console backend would print into a command's output, such as an export.
        with redirect_stdout(sys.stderr):
            mail_admins(subject, text)
    except Exception as error:  # Each mail backend has errors of its own.
        logger.error("Could not mail the alert %r: %r", subject, error)
        return False
    logger.warning("Alert: %s.", subject)
    return True


def _notify(url: str, subject: str, text: str) -> bool:
    if monotonic() - _failed_at.get(url, -inf) < REST_SECONDS:
        return False
    title = f"{settings.EMAIL_SUBJECT_PREFIX}{subject}"
    if extras.installed("alerts") and _service(url).notify(
        text, title, "warning", body_format="text", timeout=TIMEOUT
    ):
        return True
    _failed_at[url] = monotonic()
    logger.error("Could not send the alert %r by %s.", subject, url.partition("://")[0])
    return False


@cache
def _service(url: str) -> "Apprise":
    from apprise import Apprise

    return Apprise(url)
