from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class UsersConfig(AppConfig):
    name = "users"
    verbose_name = _("Users")

    def ready(self) -> None:
        from thumbs.values.people import register_directory
        from users import checks, expiry, external  # noqa: F401

        register_directory(external)
