"""JSON Schemas of the nested shape, for editors to complete and validate with. They come from the models."""

from __future__ import annotations

from typing import Any

from orgmem.records.fields import Model
from orgmem.records.kinds import EPISODE, Kind
from orgmem.records.models import MODELS
from orgmem.records.view import DERIVED

_SHARES = ("confidence", "statedConfidence", "relevance")
_MAY_BE_ONE_STRING = {model.__name__ for model in Model.__subclasses__() if model.bare_field}
_REQUIRED = {"episode": "event", "knowledge": "concept", "procedure": "name"}


def json_schema(kind: Kind) -> dict[str, Any]:
    fields = MODELS[kind.type].model_json_schema()
    definitions = fields.pop("$defs")
    properties = {key: value for key, value in fields["properties"].items() if key not in (*DERIVED, "type")}
    if kind is EPISODE:
        properties["type"] = properties.pop("episodeType")
        definitions["Learning"]["properties"]["confidence"] = properties["confidence"]
    fields |= {"properties": properties, "required": [_REQUIRED[kind.name]]}
    for name, model in [("", fields), *definitions.items()]:
        model.pop("title", None)
        model["type"] = ["object", "string"] if name in _MAY_BE_ONE_STRING else "object"
        model["properties"] = {key: _as_in_yaml(key, value) for key, value in model["properties"].items()}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"orgmem {kind.name}",
        "type": "object",
        "required": [kind.name],
        "properties": {kind.name: fields},
        "$defs": definitions,
    }


def _as_in_yaml(key: str, field: dict[str, Any]) -> dict[str, Any]:
    """Widen a schema to what YAML may hold.

    An editor reads `version: 1.10` as a number and an empty value as null, and orgmem takes both.
    """
    options = [option for option in field.get("anyOf", [field]) if option.get("type") != "null"]
    if len(options) > 1:
        return {"anyOf": options}
    field = {name: value for name, value in options[0].items() if name not in ("title", "format", "default")}
    if key in _SHARES:
        return {"type": "number", "minimum": 0, "maximum": 1}
    if field.get("type") == "array":
        return {"type": ["array", "null"], "items": _as_in_yaml("", field["items"])}
    if field.get("type") == "string" and "enum" not in field:
        return {"type": ["string", "number", "null"]}
    return field
