"""The shapes of the API's answers, for OpenAPI. The views send the dataclasses themselves."""

from typing import Any

from rest_framework import serializers

from thumbs.values.people import describe

_REACTING = "Only on a type with reactions."


class PersonSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(read_only=True)
    username = serializers.CharField(read_only=True)
    external_id = serializers.CharField(required=False, help_text="Only a host's user has one.")

    def to_representation(self, instance: Any) -> dict[str, str]:
        return describe(instance)


class StateSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    id = serializers.CharField()
    liked = serializers.BooleanField(help_text="False for an anonymous caller.")
    count = serializers.IntegerField(min_value=0)
    live = serializers.BooleanField(help_text="False if the latest changes may be left out.")
    reaction = serializers.CharField(required=False, allow_null=True, help_text=_REACTING)
    counts = serializers.DictField(
        child=serializers.IntegerField(), required=False, help_text=_REACTING
    )
    score = serializers.IntegerField(required=False, help_text=_REACTING)

    views = serializers.IntegerField(required=False, help_text="In reads of a type with views.")


class OutcomeSerializer(StateSerializer):
    changed = serializers.BooleanField(help_text="False for a repeat.")


class ChoiceSerializer(serializers.Serializer[Any]):
    reaction = serializers.CharField(required=False, help_text="By default the type's first.")


class ChangeSerializer(ChoiceSerializer):
    id = serializers.CharField()
    liked = serializers.BooleanField()


class StatesSerializer(serializers.Serializer[Any]):
    results = StateSerializer(many=True)


class LikerSerializer(serializers.Serializer[Any]):
    user = PersonSerializer()
    liked_at = serializers.DateTimeField()
    reaction = serializers.CharField(required=False, help_text=_REACTING)


class LikedSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    id = serializers.CharField()
    liked_at = serializers.DateTimeField()
    reaction = serializers.CharField(required=False, help_text=_REACTING)


class RankedSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    id = serializers.CharField()
    count = serializers.IntegerField(min_value=1, help_text="Likes of the period that still stand.")
    score = serializers.IntegerField(
        min_value=1, required=False, help_text="The sum of their weights, on a type with reactions."
    )


class RankingSerializer(serializers.Serializer[Any]):
    results = RankedSerializer(many=True)
