import gc

from django.apps import AppConfig


class ThumbsiteConfig(AppConfig):
    name = "thumbsite"

    def ready(self) -> None:
        from thumbsite import celery  # noqa: F401  Tasks sent from any process use its broker.

        # A sync or an import holds many tuples, which the default walks again and again.
        gc.set_threshold(20_000)
