"""Likes in a project's own serializers."""

from collections.abc import Hashable
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import Model
from django.db.models.manager import BaseManager
from rest_framework import serializers

from thumbs import selectors
from thumbs.values.states import State


class _FromState(serializers.Field):
    parent: "ThumbsMixin"

    def __init__(self, attribute: str, **options: Any) -> None:
        self._attribute = attribute
        super().__init__(read_only=True, **options)

    def get_attribute(self, instance: Model) -> Any:
        return getattr(self.parent.state_of(instance), self._attribute)


class _Count(_FromState, serializers.IntegerField):
    pass


class _Flag(_FromState, serializers.BooleanField):
    pass


class _Name(_FromState, serializers.CharField):
    pass


class _Counts(_FromState, serializers.DictField):
    child = serializers.IntegerField()


class ThumbsListSerializer(serializers.ListSerializer[Any]):
    child: "ThumbsMixin"

    def to_representation(self, data: Any) -> list[Any]:
        instances = list(data.all() if isinstance(data, BaseManager) else data)
        self.child.load_states(instances)
        return super().to_representation(instances)


class ThumbsMixin(serializers.Serializer[Any]):
    """Declares the live `thumb_count`, the viewer's `liked`, and `live`, for `Meta.fields`.

    A whole page costs one Redis round trip. Set `thumb_type` if the model has several types.
    """

    thumb_type: str | None = None

    thumb_count = _Count("count")
    liked = _Flag("liked")
    live = _Flag("live")

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        meta = getattr(cls, "Meta", object)
        if not hasattr(meta, "list_serializer_class"):
            cls.Meta = type("Meta", (meta,), {"list_serializer_class": ThumbsListSerializer})  # type: ignore[attr-defined]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._states: dict[Hashable, State] = {}

    def load_states(self, instances: list[Model]) -> None:
        if not instances:
            return
        user = getattr(self.context.get("request"), "user", AnonymousUser())
        if user.is_authenticated and (
            headers := getattr(self.context.get("view"), "headers", None)
        ):
            headers.setdefault("Cache-Control", "no-store")  # DRF puts them on the response.
        states = selectors.shown_states(user, instances, self.thumb_type)
        self._states |= zip(map(_key, instances), states, strict=True)

    def state_of(self, instance: Model) -> State:
        if _key(instance) not in self._states:
            self.load_states([instance])
        return self._states[_key(instance)]


class ReactionsMixin(ThumbsMixin):
    """Also declares the viewer's `reaction`, the `reaction_counts` and the live `thumb_score`."""

    reaction = _Name("reaction", allow_null=True)
    reaction_counts = _Counts("counts")
    thumb_score = _Count("score")


def _key(row: Model) -> Hashable:
    return row.__class__, row.pk
