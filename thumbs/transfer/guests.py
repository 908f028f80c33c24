"""Guests, who are written `guest:<SHA-256 of their token>` in a file. So tokens survive a move."""

import re
from collections.abc import Collection

from django.utils import timezone

from thumbs.models import Guest
from thumbs.values.guests import guest_id, guest_number

PREFIX = "guest:"

is_label = re.compile(PREFIX + "[0-9a-f]{64}").fullmatch  # Too long to be a host's id.


def keys(named: Collection[str]) -> dict[str, str]:
    """Give the id for each label, creating the guests who are new. A merged one is their user."""
    digests = sorted(each.removeprefix(PREFIX) for each in named)
    Guest.objects.bulk_create([Guest(digest=each) for each in digests], ignore_conflicts=True)
    found = Guest.objects.filter(digest__in=digests)
    found.update(used_at=timezone.now())  # So that none is pruned before the likes are stored.
    rows = found.values_list("pk", "digest", "merged_into")
    return {PREFIX + digest: user or guest_id(number) for number, digest, user in rows}


def labels(users: Collection[str]) -> dict[str, str]:
    """Give the label for those of the ids that are guests'."""
    found = Guest.objects.filter(pk__in=list(filter(None, map(guest_number, users))))
    return {guest_id(n): PREFIX + digest for n, digest in found.values_list("pk", "digest")}
