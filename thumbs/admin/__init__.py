"""The admin: likes, a dashboard, the sync's page and its logs."""

from thumbs.admin import compensation, dashboard, items, likes, logs, periodic, sync  # noqa: F401
