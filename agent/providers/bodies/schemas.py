"""A tool's JSON Schema, of any shape, as the APIs accept it.

What is sent may allow more than the original, never less: the tool still checks its own arguments.
"""

import json
import re
from typing import Any

from agent.history.messages import Json

_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_UNIONS = ("allOf", "anyOf", "oneOf")
_NOT_AT_THE_TOP = (*_UNIONS, "enum", "const", "not")
# Keywords that are sent only in a form that `_tidy` knows, and two that Mistral refuses in any.
_CHECKED = {"properties", "$defs", "definitions", "required", "type", "$ref", "description", "enum", *_UNIONS}
_CHECKED |= {"$schema", "$id"}
_PLAIN_KEYWORDS = ("description", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
_MOST_EXPANSIONS = 200  # references that refer to one another can grow exponentially
_ARGUMENT_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")


def object_schema(schema: Json) -> Json:
    """Every API wants one object with properties at the top, so alternatives there are merged."""
    root = _tidy(schema)
    top = _resolved(root, root)
    properties, required = top.get("properties", {}), top.get("required", [])
    for union in _UNIONS:
        for option in (_resolved(each, root) for each in top.get(union, ())):
            for name, member in option.get("properties", {}).items():
                is_rival = union != "allOf" and properties.get(name, member) != member
                properties = properties | {
                    name: {"anyOf": [properties[name], member]} if is_rival else member
                }
            required = required + (option.get("required", []) if union == "allOf" else [])
    merged = {key: value for key, value in top.items() if key not in _NOT_AT_THE_TOP}
    merged |= {"type": "object", "properties": properties}
    return merged | {"required": list(dict.fromkeys(required))} if required else merged


def with_plain_names(schema: Json) -> Json:
    """Anthropic refuses an argument such as `$filter` in `properties`, so that one is described in words."""
    odd = {name: each for name, each in schema["properties"].items() if not _ARGUMENT_NAME.fullmatch(name)}
    if not odd:
        return schema
    required = schema.get("required", [])
    told = " ".join(
        f"It {'needs' if name in required else 'takes'} the argument {name}: {json.dumps(each)}."
        for name, each in odd.items()
    )
    return schema | {
        "description": f"{schema.get('description', '')} {told}".strip(),
        "properties": {name: each for name, each in schema["properties"].items() if name not in odd},
        "required": [name for name in required if name not in odd],
        "additionalProperties": True,
    }


def plain_schema(root: Json) -> Json:
    """An `object_schema` in the few keywords that Gemini, and servers that compile a grammar, know."""
    expansions = 0

    def plain(schema: Json, within: tuple[str, ...]) -> Json:
        nonlocal expansions
        if reference := schema.get("$ref"):
            expansions += 1
            if reference in within or expansions > _MOST_EXPANSIONS:
                return {"type": "object"}
            return plain(_resolved(schema, root), (*within, reference))
        kept = {key: schema[key] for key in _PLAIN_KEYWORDS if key in schema}
        if parts := schema.get("allOf"):
            merged = object_schema(schema | {"allOf": [plain(part, within) for part in parts]})
            return plain(merged, within) if merged["properties"] else plain(parts[0], within) | kept
        kinds = schema["type"] if isinstance(schema.get("type"), list) else [schema.get("type")]
        options = schema.get("anyOf") or schema.get("oneOf") or []
        if len(kinds) > 1:
            options = [schema | {"type": kind} for kind in kinds]
        elif "properties" in schema:
            options = []
        if options := [plain(option, within) for option in options if option.get("type") != "null"]:
            return (options[0] if len(options) == 1 else {"anyOf": options}) | kept
        kept |= {"type": kinds[0]} if kinds[0] else {}
        values = [schema["const"]] if "const" in schema else schema.get("enum")
        if values and all(isinstance(value, str) for value in values):
            kept |= {"type": "string", "enum": values}
        elif values:
            kept["description"] = f"{kept.get('description', '')} One of {json.dumps(values)}.".strip()
        if "items" in schema:
            kept["items"] = plain(schema["items"], within)
        if "properties" in schema:
            kept["properties"] = {name: plain(each, within) for name, each in schema["properties"].items()}
            kept["required"] = [name for name in schema.get("required", ()) if name in kept["properties"]]
        return kept

    return plain(root, ())


def _tidy(schema: Any) -> Json:
    """Without the forms of older drafts, and the slips, that make an API refuse the whole request."""
    tidy: Json = {}
    for key, value in schema.items() if isinstance(schema, dict) else ():
        match key, value:
            case "properties" | "$defs" | "definitions", dict():
                tidy[key] = {name: _tidy(each) for name, each in value.items()}
            case "allOf" | "anyOf" | "oneOf", [_, *_]:
                tidy[key] = [_tidy(each) for each in value]
            case "items", [_, *_]:
                tidy[key] = {"anyOf": [_tidy(each) for each in value]}
            case ("items", _) | ("additionalProperties", dict()):
                tidy[key] = _tidy(value)
            case "required", list():
                tidy[key] = list(dict.fromkeys(name for name in value if isinstance(name, str)))
            case "type", [_, *_] if all(kind in _TYPES for kind in value):
                tidy[key] = list(dict.fromkeys(value))
            case ("$ref" | "description", str()) | ("enum", [_, *_]):
                tidy[key] = value
            case "type", str() if value in _TYPES:
                tidy[key] = value
            case "exclusiveMinimum" | "exclusiveMaximum", bool():
                pass
            case _ if key not in _CHECKED:
                tidy[key] = value
    return tidy | {"items": {}} if "array" in tidy.get("type", "") and "items" not in tidy else tidy


def _resolved(schema: Json, root: Json) -> Json:
    """With what its `$ref` points to in place of that. One that points elsewhere allows anything."""
    target: Any = root if schema.get("$ref", "").startswith("#/") else {}
    for step in schema.get("$ref", "").split("/")[1:]:
        target = target.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(target, dict) else {}
    return _tidy(target) | {key: value for key, value in schema.items() if key != "$ref"}
