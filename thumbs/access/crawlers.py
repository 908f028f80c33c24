"""Telling a person's view from a crawler's or a prefetch."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from thumbs.values.batches import batched

AGENT_LENGTH = 400  # No more of a User-Agent is looked at.
_PURPOSES = ("HTTP_SEC_PURPOSE", "HTTP_PURPOSE", "HTTP_X_PURPOSE", "HTTP_X_MOZ")
_AHEAD = re.compile("prefetch|prerender|preview", re.IGNORECASE)


def is_automatic(meta: Mapping[str, Any], *, identified: bool) -> bool:
    """An app or a host's server may use any HTTP library, if it says who is viewing."""
    if any(_AHEAD.search(meta[name]) for name in _PURPOSES if name in meta):
        return True
    return _is_crawler(meta.get("HTTP_USER_AGENT", "")[:AGENT_LENGTH], identified)


@lru_cache(maxsize=10_000)
def _is_crawler(agent: str, allow_libraries: bool) -> bool:
    return any(each.search(agent) for each in _patterns(allow_libraries))


@cache
def _patterns(allow_libraries: bool) -> list[re.Pattern[str]]:
    """Several short patterns are much quicker than one long one."""
    from crawleruseragents import CRAWLER_USER_AGENTS_DATA  # Only a type with views needs it.

    listed = (
        each["pattern"]
        for each in CRAWLER_USER_AGENTS_DATA
        if not (allow_libraries and "http-library" in each.get("tags", ()))
    )
    return [re.compile("|".join(some)) for some in batched(sorted(listed), 25)]
