from django.apps import AppConfig


class RivalsConfig(AppConfig):
    name = "benchmarks.rivals"

    def ready(self) -> None:
        from thumbs.registry import register

        register(self.get_model("Blog"), count_field="likes")
