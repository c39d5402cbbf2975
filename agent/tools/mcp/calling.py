"""One call of a server's tool: check the arguments, get consent, send it, and read the result."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from agent.errors import NotRun, ToolError
from agent.history.entries import Result
from agent.history.log import Log
from agent.history.messages import Json, ToolCall, ToolSchema
from agent.history.server_calls import unwrapped
from agent.tools.base import Findings
from agent.tools.consent import Consent, Proposal
from agent.tools.mcp.content import text_of
from agent.tools.mcp.finding import definition
from agent.tools.mcp.listed import Listed
from agent.tools.mcp.provenance import sources_of
from agent.tools.mcp.repeats import earlier_attempts
from agent.tools.mcp.server import Server

_REPEATED = "[Not run again: an earlier attempt at this turn made the same call. Its result follows.]\n"


async def call_server(
    server: Server, call: ToolCall, logs: Sequence[Log], consent: Consent, *, may_ask: bool, is_deferred: bool
) -> Findings:
    try:
        await server.require_running()
        if not (tool := server.tools.get(call.name)):
            raise ToolError(f"The server {server.name} no longer has {call.name}.")
        arguments = await asyncio.to_thread(_checked, call, tool.schema, is_deferred)
    except ToolError as error:
        raise NotRun(error) from None
    if not tool.is_read_only:
        earlier = earlier_attempts(logs, call.name)
        if earlier and (done := await asyncio.to_thread(_same_call, earlier, tool.schema, arguments)):
            return Findings(
                done.text if done.is_repeat else _REPEATED + done.text, done.sources, is_repeat=True
            )
        await consent.require(_proposal(tool.schema, arguments, bool(earlier)), may_ask=may_ask)
    result = await server.call(tool, arguments)
    try:
        return await asyncio.to_thread(_findings, tool, arguments, result)
    except ToolError as error:
        raise ToolError(server.config.redacted(str(error))) from None


def _proposal(schema: ToolSchema, arguments: Json, is_repeat: bool) -> Proposal:
    name, reasons = schema.name, ["This tool may change things."]
    refusal = f"{name} may change things. The user can permit it with --allow-tool {name}."
    if schema.description:
        reasons.append(f"Its server says: {schema.description[:120]}")
    if is_repeat:
        reasons.append("An earlier attempt at this turn may have run this tool already.")
        refusal = f"an earlier attempt at this turn may have run {name} already. Check what it did."
    return Proposal(
        name, f"Run {name}?", tuple(reasons), arguments, "Always run this tool", refusal, is_repeat
    )


def _checked(call: ToolCall, schema: ToolSchema, is_deferred: bool = False) -> Json:
    from agent.tools.arguments import checked

    try:
        return checked(call.parsed(), schema, drop_unknown=False)
    except ToolError as error:
        if is_deferred:  # the model may never have seen the schema, or a policy may have left it out since
            raise ToolError(f"{error}\n{definition(schema)}") from None
        raise


def _same_call(earlier: list[Result], schema: ToolSchema, arguments: Json) -> Result | None:
    for result in reversed(earlier):
        with suppress(ToolError):
            if not result.is_error and _checked(unwrapped(result.call), schema) == arguments:
                return result
    return None


def _findings(tool: Listed, arguments: Json, result: Json) -> Findings:
    text = text_of(result)
    return Findings(text, sources_of(tool, arguments, result, text))
