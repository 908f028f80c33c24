"""The shapes of the API's answers, for OpenAPI. The views send the dataclasses themselves."""

from typing import Any

from rest_framework import serializers

from thumbs.values.people import describe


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


class OutcomeSerializer(StateSerializer):
    changed = serializers.BooleanField(help_text="False for a repeat.")


class ChangeSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    liked = serializers.BooleanField()


class StatesSerializer(serializers.Serializer[Any]):
    results = StateSerializer(many=True)


class LikerSerializer(serializers.Serializer[Any]):
    user = PersonSerializer()
    liked_at = serializers.DateTimeField()


class LikedSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    id = serializers.CharField()
    liked_at = serializers.DateTimeField()


class RankedSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    id = serializers.CharField()
    count = serializers.IntegerField(min_value=1, help_text="Likes of the period that still stand.")


class RankingSerializer(serializers.Serializer[Any]):
    results = RankedSerializer(many=True)
