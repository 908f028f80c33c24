from django.apps import AppConfig


class ThumbsiteConfig(AppConfig):
    name = "thumbsite"

    def ready(self) -> None:
        from thumbsite import celery  # noqa: F401  Tasks sent from any process use its broker.
