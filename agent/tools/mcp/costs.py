"""Breaks a request's Schemas figure down by server and tool. It counts tokens: call it off the UI loop."""

from dataclasses import dataclass

from agent.accounting.framing import framing_for
from agent.history.entries import Setup
from agent.history.messages import ToolSchema
from agent.history.server_calls import CALL_TOOL, FIND_TOOLS
from agent.tools.mcp.deferring import name_lists

BUILT_IN = "built in"


@dataclass(frozen=True, slots=True)
class SchemaRow:
    name: str
    sent: int  # tokens in the request
    in_full: int  # tokens if every schema were sent
    tools: tuple["SchemaRow", ...] = ()


def schema_rows(setup: Setup, model: str, scale: float = 1) -> list[SchemaRow]:
    """Satchel's own tools, then each server. `sent` adds up to the estimate's Schemas.

    A deferred server is charged for its line of names, and Satchel for the two tools that reach them.
    """
    framing = framing_for(model)
    sent_names = {tool.name for tool in setup.tools}
    lines = name_lists(setup.servers) if CALL_TOOL in sent_names else {}

    def tool_row(tool: ToolSchema) -> SchemaRow:
        tokens = int((framing.schemas((tool,)) - framing.tool_prompt) * scale)
        return SchemaRow(tool.name, tokens * (tool.name in sent_names), tokens)

    servers = []
    for server in (each for each in setup.servers if each.tools):
        tools = tuple(map(tool_row, server.tools))
        in_full = sum(tool.in_full for tool in tools)
        sent = int(framing.text(lines[server.name]) * scale) if lines else in_full
        servers.append(SchemaRow(server.name, sent, in_full, tools))
    theirs = {tool.name for server in servers for tool in server.tools}
    own = tuple(tool_row(tool) for tool in setup.tools if tool.name not in theirs)
    sent = int(framing.schemas(setup.tools) * scale) - sum(server.sent for server in servers)
    plain = tuple(tool for tool in setup.tools if tool.name not in (FIND_TOOLS, CALL_TOOL))
    in_full = int(framing.schemas(plain) * scale) if lines else sent
    return [SchemaRow(BUILT_IN, sent, in_full, own), *servers]
