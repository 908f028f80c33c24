"""Showing a text that a worker stored in English, such as a finding, in the reader's language."""

import re
from functools import cache

from django.utils.translation import gettext, gettext_noop

from thumbs.db import outages

# The first that fits is taken.
TEXTS = (
    *outages.TEXTS.values(),
    gettext_noop("Redis is unavailable. Try again in a moment."),
    gettext_noop("It was interrupted."),
    gettext_noop("user %(user)s: gone, but rows remain"),
    gettext_noop("%(item)s: gone, but its likes remain"),
    gettext_noop("%(item)s: count %(count)s, but Redis has %(live)s"),
    gettext_noop(
        "%(item)s: %(rows)s rows, count %(count)s, days %(days)s, on other dates, mirror %(mirror)s"
    ),
    gettext_noop("%(item)s: %(rows)s rows, count %(count)s, days %(days)s, mirror %(mirror)s"),
    gettext_noop(
        "%(item)s: weights %(weights)s, score %(score)s, days %(days)s, mirror %(mirror)s, "
        "other reactions"
    ),
    gettext_noop(
        "%(item)s: weights %(weights)s, score %(score)s, days %(days)s, mirror %(mirror)s"
    ),
    gettext_noop(
        "%(gone)s of %(all)s liked items of the type %(type)s seem gone. "
        "To delete their likes, run `%(command)s`."
    ),
    gettext_noop(
        "%(gone)s of %(all)s users with likes seem gone. To delete their likes, run `%(command)s`."
    ),
    gettext_noop("It waited in this Redis for the database %(owner)s."),
    gettext_noop("The user is gone, and their id is now another user's."),
    gettext_noop("The item or the user is gone from the database, though nobody deleted it here."),
)


def translated(stored: str) -> str:
    for text in TEXTS:
        if found := _pattern(text).fullmatch(stored):
            return gettext(text) % found.groupdict()
    return stored


@cache
def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"%\\\((\w+)\\\)s", r"(?P<\1>.+?)", re.escape(text)))
