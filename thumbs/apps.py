from importlib import import_module

from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class ThumbsConfig(AppConfig):
    name = "thumbs"
    verbose_name = _("Thumbs")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from thumbs import checks, extras, receivers  # noqa: F401
        from thumbs.conf import conf
        from thumbs.db import latches
        from thumbs.events import courier, outbox
        from thumbs.items import saves
        from thumbs.ops import channels, schedules, server_checks, stored_types  # noqa: F401
        from thumbs.registry import register_external
        from thumbs.signals import item_regrouped
        from thumbs.sync import boards

        receivers.connect()
        saves.connect()
        item_regrouped.connect(boards.note_regrouping)
        outbox.queued.connect(courier.send_on_commit)
        if extras.installed("metrics"):
            import_module("thumbs.ops.prometheus")
        post_migrate.connect(schedules.install_after_migrate, sender=self)
        post_migrate.connect(outbox.announce_after_migrate, sender=self)
        post_migrate.connect(latches.create_after_migrate, sender=self)
        for name in conf().external_types:
            register_external(
                name,
                public=name in conf().public_types,
                listed=name in conf().listed_types,
                self_likes=name not in conf().no_self_types,
                guests=name in conf().guest_types,
                views=name in conf().view_types,
            )
