"""Breaks a request's Schemas figure down by server and tool. It counts tokens: call it off the UI loop."""

from dataclasses import dataclass, replace

from agent.accounting.framing import framing_for
from agent.history.entries import Setup
from agent.history.messages import ToolSchema
from agent.history.server_calls import CALL_TOOL, FIND_TOOLS
from agent.tools.mcp.deferring import name_lists

BUILT_IN = "built in"
DEFERRING = f"{FIND_TOOLS}, {CALL_TOOL}"


@dataclass(frozen=True, slots=True)
class SchemaRow:
    name: str
    sent: int  # tokens in the request
    in_full: int  # tokens if every schema were sent
    tools: tuple["SchemaRow", ...] = ()


def schema_rows(setup: Setup, model: str, scale: float = 1) -> list[SchemaRow]:
    """Satchel's own tools, then each server. `sent` adds up to the estimate's Schemas.

    A deferred server is charged for its line of names, and a last row for the two tools that reach them.
    """
    framing = framing_for(model)
    sent_names = {tool.name for tool in setup.tools}
    lines = name_lists(setup.servers) if CALL_TOOL in sent_names else {}

    def tool_row(tool: ToolSchema) -> SchemaRow:
        tokens = int((framing.schemas((tool,)) - framing.tool_prompt) * scale)
        return SchemaRow(tool.name, tokens if tool.name in sent_names else 0, tokens)

    servers = []
    for server in (each for each in setup.servers if each.tools):
        tools = tuple(map(tool_row, server.tools))
        in_full = sum(tool.in_full for tool in tools)
        sent = int(framing.text(lines[server.name]) * scale) if lines else in_full
        servers.append(SchemaRow(server.name, sent, in_full, tools))
    plain = tuple(tool for tool in setup.tools if tool.name not in (FIND_TOOLS, CALL_TOOL) or not lines)
    theirs = {tool.name for server in servers for tool in server.tools}
    own = tuple(tool_row(tool) for tool in plain if tool.name not in theirs)
    rest = int(framing.schemas(setup.tools) * scale) - sum(server.sent for server in servers)
    if not lines:
        return [SchemaRow(BUILT_IN, rest, rest, own), *servers]
    built_in = int(framing.schemas(plain) * scale)
    fixed = tuple(replace(tool_row(tool), in_full=0) for tool in setup.tools if tool not in plain)
    deferring = SchemaRow(DEFERRING, rest - built_in, 0, fixed)
    return [SchemaRow(BUILT_IN, built_in, built_in, own), *servers, deferring]
