"""Schemas as a model reads them, which is not the JSON that was sent."""

import json
from collections.abc import Iterator

from agent.history.messages import Json, ToolSchema

_REMARKS = (
    "default",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "format",
    "pattern",
    "minItems",
    "maxItems",
)


def as_json(tool: ToolSchema) -> str:
    """Claude, and the chat templates of open models, read one JSON object a tool."""
    fields = {"description": tool.description, "name": tool.name, "parameters": tool.parameters}
    return json.dumps(fields, ensure_ascii=False)


def as_typescript(tool: ToolSchema) -> str:
    """OpenAI's models read a TypeScript declaration, with titles and descriptions as comments."""
    schema = tool.parameters
    lines = _comments(tool.description)
    if not schema.get("properties"):
        return "\n".join([*lines, f"type {tool.name} = () => any;\n\n"])
    # The server expands each reference. Listing each definition once weighs about the same, and cannot loop.
    if isinstance(definitions := schema.get("$defs") or schema.get("definitions"), dict):
        lines += map(_type, definitions.values())
    argument = "\n".join([*_heading(schema), _type(schema)])
    return "\n".join([*lines, f"type {tool.name} = (_: {argument}) => any;\n\n"])


def without_validation(schema: object) -> object:
    """A structured-output schema, less the keywords that OpenAI enforces but never shows the model."""
    if isinstance(schema, list):
        return [without_validation(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    hidden = ("required", "additionalProperties", "$schema")
    return {key: without_validation(value) for key, value in schema.items() if key not in hidden}


def _comments(text: object) -> list[str]:
    lines = text.splitlines() if isinstance(text, str) else []
    return [f"// {line.strip()}" for line in lines if line.strip()]


def _heading(schema: Json) -> list[str]:
    return _comments(schema.get("title")) + _comments(schema.get("description"))


def _type(value: object) -> str:
    schema: Json = value if isinstance(value, dict) else {}
    match schema:
        case {"enum": [*values]}:
            return " | ".join(json.dumps(value, ensure_ascii=False) for value in values)
        case {"anyOf": [*options]} | {"oneOf": [*options]} | {"allOf": [*options]}:
            return " | ".join(map(_type, options))
        case {"type": [*names]}:
            distinct = dict.fromkeys(map(str, names))
            return " | ".join(_type({**schema, "type": name}) for name in distinct)
        case {"type": "object", "properties": dict(properties)} if properties:
            return "\n".join(["{", *_members(properties, schema.get("required")), "}"])
        case {"type": "array"}:
            return f"{_type(schema.get('items'))}[]"
        case {"type": str(name)}:
            return "number" if name == "integer" else name
        case {"properties": dict()}:
            return _type({**schema, "type": "object"})
    return "any"


def _members(properties: Json, required: object) -> Iterator[str]:
    for name, schema in properties.items():
        details = schema if isinstance(schema, dict) else {}
        yield from _heading(details)
        optional = "" if isinstance(required, list) and name in required else "?"
        remarks = ", ".join(f"{key}: {details[key]}" for key in _REMARKS if key in details)
        yield f"{name}{optional}: {_type(schema)},{remarks and f' // {remarks}'}"
