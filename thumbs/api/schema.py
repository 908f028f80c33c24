"""OpenAPI: the problem documents that any operation can answer with."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers

from thumbs.api.problems import MEDIA_TYPE


class FaultSerializer(serializers.Serializer[Any]):
    field = serializers.CharField(allow_blank=True)
    detail = serializers.CharField()


class ProblemSerializer(serializers.Serializer[Any]):
    """An RFC 9457 problem document. Branch on `code`, which is stable."""

    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField()
    detail = serializers.CharField()

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "errors": FaultSerializer(many=True, required=False)}


class ProblemSchema(AutoSchema):
    def _get_response_bodies(self, direction: Any = "response") -> Any:
        responses = super()._get_response_bodies(direction)
        problem = self.resolve_serializer(ProblemSerializer(), "response").ref
        for statuses, meaning in {
            "4XX": "The request was refused and changed nothing. A 429 has `Retry-After`.",
            "503": "Send the request again after `Retry-After` seconds.",
        }.items():
            responses[statuses] = {
                "description": meaning,
                "content": {MEDIA_TYPE: {"schema": problem}},
            }
        return responses
