"""The receipt for `find_tools`: each tool's arguments on one line, so that a later turn can still call it."""

import json
from contextlib import suppress
from typing import Any

from agent.history.entries import Result
from agent.text.tokens import count


def found_tools_receipt(result: Result, limit: int) -> str | None:
    """None if it holds no schemas: an imported tool may have the same name."""
    signatures = []
    for line in result.text.splitlines():
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            tool = json.loads(line)
            signatures.append(f"{tool['name']}({_fields(tool['parameters'])})")
    lines = [f"[Receipt for {result.id}: find_tools gives the whole schemas again]"]
    for signature in signatures:
        if count("\n".join([*lines, signature])) <= limit:
            lines.append(signature)
    return "\n".join(lines) if signatures else None


def _fields(schema: Any) -> str:
    required = schema.get("required") or ()
    fields = (schema.get("properties") or {}).items()
    return ", ".join(f"{name}{'' if name in required else '?'}: {_kind(each)}" for name, each in fields)


def _kind(schema: Any) -> str:
    match schema:
        case {"enum": list(choices)}:
            return "|".join(json.dumps(each, ensure_ascii=False) for each in choices)
        case {"anyOf": list(forms)} | {"oneOf": list(forms)}:
            return "|".join(dict.fromkeys(map(_kind, forms)))
        case {"items": items}:
            return f"[{_kind(items)}]"
        case {"properties": dict()}:
            return f"{{{_fields(schema)}}}"
        case {"type": kinds}:
            return "|".join(kinds) if isinstance(kinds, list) else str(kinds)
    return "any"
