"""Runs a call. Whatever goes wrong becomes an error result for the model; it never ends the turn."""

import asyncio
from collections.abc import Iterable

from agent.errors import ToolError
from agent.history.entries import Result
from agent.history.messages import Json, ToolCall, ToolSchema
from agent.tools.base import Tool


class Toolbox:
    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        self._tools = {tool.schema.name: tool for tool in tools}

    @property
    def schemas(self) -> tuple[ToolSchema, ...]:
        return tuple(tool.schema for tool in self._tools.values())

    async def run(self, call: ToolCall, result_id: str) -> Result:
        try:
            tool = self._tools.get(call.name)
            if tool is None:
                raise ToolError(f"There is no tool named {call.name!r}. Use: {', '.join(self._tools)}.")
            findings = await tool.run(_checked(call, tool.schema))
        except Exception as error:
            text = str(error) if isinstance(error, ToolError) else f"{call.name} failed: {error!r}"
            return await asyncio.to_thread(Result, result_id, call, text, is_error=True)
        return await asyncio.to_thread(
            Result, result_id, call, findings.text, findings.sources, is_wanted_whole=findings.is_wanted_whole
        )


def _checked(call: ToolCall, schema: ToolSchema) -> Json:
    """Small models send nulls, extra fields and quoted numbers; those are forgiven."""
    given, properties = call.parsed(), schema.parameters.get("properties", {})
    if given is None:
        raise ToolError(f"The arguments are not a JSON object. {call.name} takes: {', '.join(properties)}.")
    arguments = {
        name: _converted(name, value, properties[name])
        for name, value in given.items()
        if name in properties and value is not None
    }
    for name in schema.parameters.get("required", ()):
        if name not in arguments:
            raise ToolError(f"{call.name} needs the argument {name!r}.")
    return arguments


def _converted(name: str, value: object, expected: Json) -> str | int:
    if allowed := expected.get("enum"):
        if (choice := str(value).strip().lower() or allowed[0]) in allowed:
            return choice
        raise ToolError(f"The argument {name!r} must be one of: {', '.join(allowed)}.")
    wants_integer = expected.get("type") == "integer"
    if isinstance(value, str | int | float):
        try:
            return int(value) if wants_integer else str(value)
        except (ValueError, OverflowError):
            pass
    raise ToolError(f"The argument {name!r} must be {'an integer' if wants_integer else 'a string'}.")
