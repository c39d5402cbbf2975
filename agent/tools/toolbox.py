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
            findings = await tool.run(await asyncio.to_thread(_checked, call, tool.schema))
        except Exception as error:
            text = str(error) if isinstance(error, ToolError) else f"{call.name} failed: {error!r}"
            return await asyncio.to_thread(Result, result_id, call, text, is_error=True)
        return await asyncio.to_thread(
            Result, result_id, call, findings.text, findings.sources, is_wanted_whole=findings.is_wanted_whole
        )


def _checked(call: ToolCall, schema: ToolSchema) -> Json:
    from agent.tools.arguments import checked

    return checked(call.parsed(), schema)
