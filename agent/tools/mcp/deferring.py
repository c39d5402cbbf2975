"""What a request carries for the servers' tools: their schemas, or else their names and two fixed tools.

Sizes are in bytes, so that the choice needs no vocabulary and is the same for every model.
"""

import json
from collections.abc import Sequence
from typing import Any

from agent.history.entries import ServerTools
from agent.history.messages import ToolSchema
from agent.history.server_calls import CALL_TOOL, FIND_TOOLS
from agent.tools.mcp.names import SEPARATOR, short_name

_LARGEST_DIRECT = 9_000  # about 2,000 tokens
_LARGEST_LIST = 2_000  # about 450
_REFUSED_AT_THE_TOP = {"anyOf", "oneOf", "allOf", "enum", "not", "$ref"}

CALL_SCHEMA = ToolSchema(
    CALL_TOOL,
    f"Run a tool that {FIND_TOOLS} lists, in this turn or any later one.",
    {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": f"server{SEPARATOR}tool"},
            "arguments": {"type": "object", "additionalProperties": True},
        },
        "required": ["name", "arguments"],
    },
)


def sent_for(servers: Sequence[ServerTools]) -> tuple[ToolSchema, ...]:
    tools = tuple(tool for server in servers for tool in server.tools)
    is_small = sum(len(as_line(tool).encode()) for tool in tools) <= _LARGEST_DIRECT
    if is_small and all(map(_suits_every_api, tools)):
        return tools
    return find_schema(servers), CALL_SCHEMA


def find_schema(servers: Sequence[ServerTools]) -> ToolSchema:
    listed = "\n".join(name_lists(servers).values())
    return ToolSchema(
        FIND_TOOLS,
        f"Get the arguments of the user's other tools, by name or by what you need. By server:\n{listed}",
        {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
    )


def name_lists(servers: Sequence[ServerTools]) -> dict[str, str]:
    """A line for each server. They share the room, and what a short list leaves goes to the longer ones."""
    names = {each.name: [short_name(tool.name) for tool in each.tools] for each in servers if each.tools}
    lines, room = dict.fromkeys(names, ""), _LARGEST_LIST
    for done, server in enumerate(sorted(names, key=lambda each: len(" ".join(names[each])))):
        lines[server] = _line(server, names[server], room // (len(names) - done))
        room -= len(lines[server])
    return lines


def as_line(tool: ToolSchema) -> str:
    definition = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return json.dumps(definition, ensure_ascii=False, separators=(",", ":"))


def _line(server: str, names: list[str], room: int) -> str:
    line = f"{server}:"
    for shown, name in enumerate(names):
        if len(line) + len(name) >= room:
            return f"{line} (+{len(names) - shown} more)"
        line += f" {name}"
    return line


def _suits_every_api(tool: ToolSchema) -> bool:
    """One schema that an API refuses would fail every request. Deferred, it is only text."""
    return not _REFUSED_AT_THE_TOP & tool.parameters.keys() and not _has_bare_array(tool.parameters)


def _has_bare_array(schema: Any) -> bool:
    if isinstance(schema, dict):
        kinds = schema.get("type")
        is_array = "array" in (kinds if isinstance(kinds, list) else [kinds])
        return (is_array and not schema.get("items")) or _has_bare_array(list(schema.values()))
    return isinstance(schema, list) and any(map(_has_bare_array, schema))
