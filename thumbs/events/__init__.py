"""Telling others of stored changes, through an outbox that the sync writes as it commits."""

from thumbs.events.checks import check_settings
from thumbs.events.delivery import deliver_due

__all__ = ["check_settings", "deliver_due"]
