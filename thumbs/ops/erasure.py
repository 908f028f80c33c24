"""Forgetting a deleted user in the records that would outlive them."""

import re
from typing import Any

from django.apps import apps

from thumbs.errors import MergeUnfinished
from thumbs.items import listing
from thumbs.models import DeadLetter, Merge
from thumbs.values.people import directory


def forget(user: Any) -> None:
    """Call it in the deletion's transaction. Stored events need nothing: they hold no names."""
    if Merge.objects.filter(source=str(user.pk)).exists():  # The likes left would be lost.
        raise MergeUnfinished
    changes = DeadLetter.objects.filter(kind=DeadLetter.Kind.CHANGE)
    changes.filter(record__regex=f":{re.escape(str(user.pk))} [^ ]+$").delete()
    listing.disown(getattr(user, "external_id", None) if directory() else str(user.pk))
    if apps.is_installed("django.contrib.admin"):
        from django.contrib.admin.models import LogEntry
        from django.contrib.contenttypes.models import ContentType

        table = user._meta.concrete_model
        family = [model for model in apps.get_models() if issubclass(model, table)]
        kinds = ContentType.objects.get_for_models(*family, for_concrete_models=False)
        entries = LogEntry.objects.filter(content_type__in=kinds.values(), object_id=str(user.pk))
        entries.update(object_repr=f"deleted user {user.pk}")
