"""The shapes of requests and answers. What makes a value acceptable is up to the services."""

from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field
from rest_framework import serializers

from thumbs.api.serializers import OutcomeSerializer, PersonSerializer
from users import selectors
from users.batches import MAX_OPERATIONS
from users.models import MAX_PASSWORD_LENGTH, User


def _password(**options: Any) -> serializers.CharField:
    return serializers.CharField(
        max_length=MAX_PASSWORD_LENGTH,
        trim_whitespace=False,
        write_only=True,
        style={"input_type": "password"},
        **options,
    )


class ProfileSerializer(serializers.ModelSerializer[User]):
    id = serializers.CharField(read_only=True)
    username = serializers.CharField(max_length=150, help_text="Letters, digits and @ . + - _")
    likes_received = serializers.SerializerMethodField(
        help_text="The likes on what the user wrote, as of the last sync."
    )

    class Meta:
        model = User
        read_only_fields = ["date_joined", "is_staff"]
        fields = [
            *("id", "username", "email", "first_name", "last_name", "likes_received"),
            *read_only_fields,
        ]

    def get_likes_received(self, user: User) -> int:
        return selectors.likes_received(user)


class RegistrationSerializer(ProfileSerializer):
    password = _password()

    class Meta(ProfileSerializer.Meta):
        fields = [*ProfileSerializer.Meta.fields, "password"]


class ProfileChangeSerializer(ProfileSerializer):
    current_password = _password(help_text="Needed with a new `email`.")

    class Meta(ProfileSerializer.Meta):
        fields = [*ProfileSerializer.Meta.fields, "current_password"]


class LoginSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    password = _password()


class TokenSerializer(serializers.Serializer[Any]):
    token = serializers.CharField(help_text="Send it as `Authorization: Bearer <token>`.")
    expires_at = serializers.DateTimeField()
    user = PersonSerializer()


class PasswordChangeSerializer(serializers.Serializer[Any]):
    current_password = _password(help_text="May also be sent as `old_password`.")
    new_password = _password(help_text="May also be sent as `password`.")

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            aliases = {"old_password": "current_password", "password": "new_password"}
            data = {aliases[name]: data[name] for name in aliases if name in data} | data
        return super().to_internal_value(data)


# The rest describe the batch call for OpenAPI. Its view reads and writes the JSON itself.


@extend_schema_field({"oneOf": [{"type": "string", "maxLength": 64}, {"type": "integer"}]})
class IdField(serializers.CharField):
    pass


class OperationSerializer(serializers.Serializer[Any]):
    user = IdField(help_text="The host's id for the user.")
    type = serializers.CharField()
    id = IdField()
    liked = serializers.BooleanField()
    reaction = serializers.CharField(required=False, help_text="With `liked` true.")


class BatchSerializer(serializers.Serializer[Any]):
    operations = serializers.ListField(child=OperationSerializer(), max_length=MAX_OPERATIONS)


class FailureSerializer(serializers.Serializer[Any]):
    error = serializers.CharField(help_text="A code such as `item_not_found`.")


class BatchResultsSerializer(serializers.Serializer[Any]):
    results = PolymorphicProxySerializer(
        component_name="BatchResult",
        serializers=[OutcomeSerializer, FailureSerializer],
        resource_type_field_name=None,
        many=True,
    )


class ItemDetailsSerializer(serializers.Serializer[Any]):
    """A field that is left out keeps its value."""

    owner = serializers.CharField(required=False, allow_null=True, help_text="The host's user id.")
    group = serializers.CharField(required=False, allow_null=True)
    open = serializers.BooleanField(required=False, help_text="If false, likes get 409.")


class ItemSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    id = serializers.CharField()
    owner = serializers.CharField(allow_null=True)
    group = serializers.CharField(allow_null=True)
    open = serializers.BooleanField()
