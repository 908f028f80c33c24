"""How the API shows a user, whichever user model the project has."""

from typing import Any

from rest_framework import serializers


def describe(user: Any) -> dict[str, str]:
    shown = {"id": str(user.pk), "username": user.get_username()}
    if external_id := getattr(user, "external_id", None):
        shown["external_id"] = str(external_id)
    return shown


class PersonSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(read_only=True)
    username = serializers.CharField(read_only=True)
    external_id = serializers.CharField(required=False, help_text="Only a host's user has one.")

    def to_representation(self, instance: Any) -> dict[str, str]:
        return describe(instance)
