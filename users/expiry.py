"""Deleting expired tokens and sessions. Each login adds one and removes some, so none pile up."""

from typing import Any

from django.contrib.auth.signals import user_logged_in
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from users.models import Token

AT_ONCE = 100


@receiver(user_logged_in)
def _after_login(**_: object) -> None:
    transaction.on_commit(_prune, robust=True)


def prune(expired: QuerySet[Any]) -> None:
    expired.filter(pk__in=list(expired.values_list("pk", flat=True)[:AT_ONCE])).delete()


def _prune() -> None:
    now = timezone.now()
    prune(Token.objects.filter(expires_at__lte=now))
    prune(Session.objects.filter(expire_date__lte=now))
