"""Runs a call. Whatever goes wrong becomes an error result for the model; it never ends the turn."""

import asyncio
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import fields, replace

from agent.errors import NotRun, ToolError
from agent.history.entries import Notice, Result, ServerTools
from agent.history.log import Log
from agent.history.messages import Json, ToolCall, ToolSchema
from agent.history.sources import Source
from agent.text.unicode import mended
from agent.tools.base import Findings, Tool, Traits
from agent.tools.mcp.offer import Offer
from agent.tools.mcp.servers import Servers


class Toolbox:
    def __init__(self, tools: Iterable[Tool] = (), mcp: Offer | None = None) -> None:
        self._all = list(tools)
        self._arriving: Sequence[Result] = ()
        self.mcp = mcp or Offer(Servers(), Log())

    @property
    def _tools(self) -> dict[str, Tool]:
        """A tool with nothing to work on is not offered, and so costs nothing."""
        needed = (each for each in self._all if not (ask := each.traits.is_needed) or ask(self._arriving))
        return {tool.schema.name: tool for tool in needed}

    def given(self, files: Sequence[Result]) -> "Toolbox":
        """As it will be once those files are attached."""
        toolbox = copy(self)
        toolbox._arriving = files
        return self if toolbox._tools.keys() == self._tools.keys() else toolbox

    @property
    def schemas(self) -> tuple[ToolSchema, ...]:
        return (*(tool.schema for tool in self._tools.values()), *self.mcp.schemas)

    @property
    def traits(self) -> dict[str, Traits]:
        """By name. Nothing is known of an MCP server's tools, so they are not among them."""
        return {name: tool.traits for name, tool in self._tools.items()}

    @property
    def servers(self) -> tuple[ServerTools, ...]:
        return self.mcp.servers

    def switched(self, server: str, is_on: bool) -> "Toolbox":
        """A copy with that server switched on or off."""
        offer = copy(self.mcp)
        offer.switch(server, is_on)
        return Toolbox(self._all, offer)

    async def prepare(self) -> list[Notice]:
        """Before a turn's setup is read. It returns what the user should be told."""
        return await self.mcp.prepare()

    async def run(self, call: ToolCall, result_id: str) -> Result:
        try:
            findings = await self._findings(call)
        except NotRun as refusal:
            text = mended(f"Not run: {refusal}")
            return await asyncio.to_thread(Result, result_id, call, text, is_error=True, halt="not_run")
        except Exception as error:
            text = str(error) if isinstance(error, ToolError) else f"{call.name} failed: {error!r}"
            return await asyncio.to_thread(Result, result_id, call, mended(text), is_error=True)
        return await asyncio.to_thread(result_of, result_id, call, findings)

    async def _findings(self, call: ToolCall) -> Findings:
        if tool := self._tools.get(call.name):
            return await tool.run(await asyncio.to_thread(_checked, call, tool.schema))
        if self.mcp.handles(call.name):
            return await self.mcp.run(call)
        names = ", ".join(schema.name for schema in self.schemas)
        raise ToolError(f"There is no tool named {call.name!r}. Use: {names}.")


def _checked(call: ToolCall, schema: ToolSchema) -> Json:
    from agent.tools.arguments import checked

    return checked(call.parsed(), schema)


def result_of(result_id: str, call: ToolCall, findings: Findings) -> Result:
    sources = tuple(map(_mended_source, findings.sources))
    findings = replace(findings, text=mended(findings.text), sources=sources)
    return Result(result_id, call, **{each.name: getattr(findings, each.name) for each in fields(findings)})


def _mended_source(source: Source) -> Source:
    return replace(source, url=mended(source.url), title=mended(source.title), record=source.record.mended())
