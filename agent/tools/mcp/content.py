"""Turns a server's result into text. What is not text is named."""

import json

from agent.errors import ToolError
from agent.history.messages import Json

LARGEST_RESULT = 50_000_000  # as for a page
_LONGEST_ERROR = 4_000  # an error gets no excerpt


def text_of(result: Json) -> str:
    blocks, data = result.get("content", []), result.get("structuredContent")
    parts = [part for block in blocks if (part := _block(block)).strip()]
    if data is not None and not _repeats(data, blocks, parts):
        parts.append(json.dumps(data, ensure_ascii=False))
    text = "\n\n".join(parts)
    if result.get("isError"):
        raise ToolError(text[:_LONGEST_ERROR] or "The tool failed, and gave no reason.")
    if len(text) > LARGEST_RESULT or len(text.encode(errors="replace")) > LARGEST_RESULT:
        raise ToolError(
            f"The tool ran, but its result is larger than the limit of {LARGEST_RESULT // 10**6} MB."
        )
    return text or "The tool ran, and returned nothing."


def _repeats(data: object, blocks: list[Json], parts: list[str]) -> bool:
    """Whether the blocks hold the structured content, which servers often wrap in an object of one key."""
    forms: list[object] = [data, *(data.values() if isinstance(data, dict) and len(data) == 1 else ())]
    values = list(map(_value, parts))
    return bool(parts) and any(form in (*parts, *values, parts, values, *blocks, blocks) for form in forms)


def _value(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _block(block: Json) -> str:
    match block:
        case {"type": "text", "text": str(text)}:
            return text
        case {"type": "resource", "resource": {"uri": uri, "text": text}}:
            return f"Resource: {uri}\n\n{text}"
        case {"type": "resource", "resource": {"uri": uri, "blob": data} as resource}:
            return _left_out(f"file {uri}", resource, data)
        case {"type": "resource_link", "uri": uri}:
            return " ".join(filter(None, ["Link:", block.get("name"), uri, block.get("description")]))
    return _left_out(block["type"], block, block.get("data", ""))


def _left_out(what: str, block: Json, base64: str) -> str:
    kind = block.get("mimeType", "unknown type")
    return f"[Not shown: {what[:300]}, {kind[:100]}, {len(base64.rstrip('=')) * 3 // 4:,} bytes]"
