"""drf-spectacular's annotations, which do nothing in a project without it."""

from typing import TYPE_CHECKING

from thumbs import extras

__all__ = ["OpenApiParameter", "extend_schema"]

if TYPE_CHECKING or extras.installed("openapi"):
    from drf_spectacular.utils import OpenApiParameter, extend_schema
else:

    class OpenApiParameter:
        def __init__(self, *_args: object, **_options: object) -> None:
            pass

    def extend_schema(**_: object) -> object:
        return lambda handler: handler
