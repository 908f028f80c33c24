"""drf-spectacular's post-processing hooks, for what no one view can say in the OpenAPI document."""

from collections.abc import Iterator
from typing import Any

from thumbs.api.problems import MEDIA_TYPE
from thumbs.signals import LIKED, UNLIKED

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_TEXT_OR_NULL = {"type": ["string", "null"]}
_REFUSALS = {
    "4XX": "The request was refused and changed nothing. A 429 has `Retry-After`.",
    "503": "Send the request again after `Retry-After` seconds.",
}


def add_problems(result: Schema, **_: object) -> Schema:
    """Give every operation the problem documents that it can answer with."""
    result["components"]["schemas"] |= {
        "Fault": _object("What is wrong with one field.", {"field": _TEXT, "detail": _TEXT}),
        "Problem": _object(
            "An RFC 9457 problem document. Branch on `code`, which is stable.",
            dict.fromkeys(["type", "title", "code", "detail"], _TEXT)
            | {"status": {"type": "integer"}},
            errors=_list(_ref("Fault")),
        ),
    }
    for operation in _operations(result):
        for statuses, meaning in _REFUSALS.items():
            content = {MEDIA_TYPE: {"schema": _ref("Problem")}}
            operation["responses"][statuses] = {"description": meaning, "content": content}
    return result


def add_webhook(result: Schema, **_: object) -> Schema:
    """Describe the call that delivers events."""
    result["components"]["schemas"] |= {
        "EventType": {**_TEXT, "enum": [LIKED, UNLIKED]},
        "EventUser": _object(
            "The user at the time of sending. A deleted one has only `id`.",
            {"id": _TEXT},
            username=_TEXT,
            external_id=_TEXT,
            guest={"type": "boolean"},
        ),
        "Event": _object(
            "A like that was stored, changed or removed. A repeat has the same `id`.",
            {
                "id": _TEXT,
                "type": _ref("EventType"),
                "item_type": _TEXT,
                "item_id": _TEXT,
                "user": _ref("EventUser"),
                "time": {**_TEXT, "format": "date-time"},
            },
            reaction=_TEXT_OR_NULL,
            previous=_TEXT_OR_NULL,
            owner={"oneOf": [_ref("EventUser"), _TEXT, {"type": "null"}]},
        ),
        "Events": _object("The body of a webhook.", {"events": _list(_ref("Event"))}),
    }
    delivery = {
        "operationId": "receive_events",
        "description": "Each event comes at least once, signed as Standard Webhooks says.",
        "parameters": [
            {"name": f"webhook-{name}", "in": "header", "required": True, "schema": _TEXT}
            for name in ("id", "timestamp", "signature")
        ],
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": _ref("Events")}},
        },
        "responses": {"2XX": {"description": "After any other answer, the events come again."}},
    }
    return result | {"webhooks": {"events": {"post": delivery}}}


def list_ids(result: Schema, **_: object) -> Schema:
    """Wherever `ids` is taken, it is a list, and so is `id`. Either will do."""
    for operation in _operations(result):
        query = {
            each["name"]: each for each in operation.get("parameters", ()) if each["in"] == "query"
        }
        if ids := query.get("ids"):
            ids.update(schema=_list(_TEXT), style="form", explode=False, required=False)
            if "id" not in query:
                text = "Beside `ids` or in its place. These ids may hold commas."
                repeated = {
                    "name": "id",
                    "in": "query",
                    "schema": _list(_TEXT),
                    "description": text,
                }
                operation["parameters"].append(repeated)
    return result


def name_parameter_enums(result: Schema, **_: object) -> Schema:
    """Give each parameter's choices a type of their own. drf-spectacular names only a body's."""
    for operation in _operations(result):
        for parameter in operation.get("parameters", ()):
            if "enum" in (schema := parameter["schema"]):
                name = f"{operation['operationId']}_{parameter['name']}".title().replace("_", "")
                result["components"]["schemas"][name] = {
                    key: schema.pop(key) for key in ("type", "enum")
                }
                schema.update(_ref(name))
    return result


def _operations(result: Schema) -> Iterator[Schema]:
    return (operation for path in result["paths"].values() for operation in path.values())


def _object(description: str, required: Schema, **optional: Schema) -> Schema:
    properties = required | optional
    return {
        "type": "object",
        "description": description,
        "properties": properties,
        "required": list(required),
    }


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}
