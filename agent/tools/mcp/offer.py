"""What one conversation has of the servers. Once it has sent a request, only the user changes that."""

import asyncio
import difflib
from dataclasses import replace

from agent.errors import NotRun
from agent.history.entries import Notice, ServerTools
from agent.history.log import Log
from agent.history.messages import ToolCall, ToolSchema
from agent.history.server_calls import CALL_TOOL, FIND_TOOLS, unwrapped
from agent.tools.base import Findings
from agent.tools.mcp.calling import call_server
from agent.tools.mcp.deferring import CALL_SCHEMA, sent_for
from agent.tools.mcp.finding import found
from agent.tools.mcp.names import SEPARATOR, short_name
from agent.tools.mcp.servers import Servers

PATIENCE = 20  # seconds that a conversation's first turn waits for the servers


class Offer:
    def __init__(self, running: Servers, log: Log, lead: Log | None = None) -> None:
        self.running, self._log, self._lead = running, log, lead
        self._settled: dict[str, ServerTools] | None = None  # until the first turn, it follows the servers
        self._switched: dict[str, ServerTools] = {}
        self._told: set[str] = set()  # the servers whose change of tools the user knows of
        self._sent: tuple[tuple[ServerTools, ...], tuple[ToolSchema, ...]] = (), ()

    def for_worker(self, log: Log) -> "Offer":
        """The same tools for a research worker, which has no user to ask."""
        offer = Offer(self.running, log, self._log)
        offer._settled = {each.name: each for each in self.servers}
        return offer

    @property
    def servers(self) -> tuple[ServerTools, ...]:
        """For `Setup.servers`. One that was switched off is there with no tools, so that it stays off."""
        offered = (self._available() if self._settled is None else self._settled) | self._switched
        return tuple(offered[name] for name in sorted(offered))

    @property
    def schemas(self) -> tuple[ToolSchema, ...]:
        servers, sent = self.servers, self._sent
        if servers != sent[0]:
            sent = self._sent = servers, sent_for(servers)
        return sent[1]

    @property
    def would_wait(self) -> bool:
        return self._settled is None and any(server.state == "starting" for server in self.running)

    def is_on(self, name: str) -> bool:
        return any(each.name == name and each.tools for each in self.servers)

    def has_changed(self, name: str) -> bool:
        """Whether the server now lists other tools than this conversation has of it."""
        now = self.running[name].listing
        return any(
            each.name == name and each.tools and now.tools and _by_name(each) != _by_name(now)
            for each in self.servers
        )

    def switch(self, name: str, is_on: bool) -> None:
        """From the next turn. To be switched on, a server must have listed its tools."""
        self._switched = self._switched | {
            name: self.running[name].listing if is_on else ServerTools(name, ())
        }

    async def prepare(self) -> list[Notice]:
        """Before a turn. The first time, it waits for the servers, and says which are amiss."""
        if self._settled is not None:
            changed = {each.name for each in self.running if not self._lead and self.has_changed(each.name)}
            new, self._told = sorted(changed - self._told), changed
            return [
                Notice(f"The MCP server {name} has changed its tools. /mcp {name} on shows their price.")
                for name in new
            ]
        self.running.start()
        await self.running.settled(PATIENCE)
        self._settled = self._available()
        return [Notice(text, "warning") for text in self._warnings()]

    def handles(self, name: str) -> bool:
        is_fixed = name in (FIND_TOOLS, CALL_TOOL)
        return (is_fixed or SEPARATOR in name or bool(self._named(name))) and bool(self.schemas)

    async def run(self, call: ToolCall) -> Findings:
        if call.name == FIND_TOOLS:
            query = " ".join(map(str, (call.parsed() or {}).values()))[:2_000]
            return Findings(
                await asyncio.to_thread(found, query, self._tools()), is_wanted_whole=True, is_evidence=False
            )
        call = unwrapped(call)
        if call.name == CALL_TOOL:
            raise NotRun(f"{CALL_TOOL} needs a tool's name, and its arguments as an object.")
        call = replace(call, name=self._resolved(call.name))
        server, consent = self.running[call.name.partition(SEPARATOR)[0]], self.running.consent
        logs = [self._log, *([self._lead] if self._lead else [])]
        is_deferred = CALL_SCHEMA in self.schemas
        return await call_server(
            server, call, logs, consent, may_ask=self._lead is None, is_deferred=is_deferred
        )

    def _available(self) -> dict[str, ServerTools]:
        """A server that is down keeps its logged tools: the cache holds, and a call tries to start it."""
        logged = {each.name: each for each in self._log.setup.servers}
        available = {}
        for server in self.running:
            before = logged.get(server.name)
            if before and not before.tools:
                available[server.name] = before
            elif not server.config.is_disabled and (now := server.listing if server.tools else before):
                available[server.name] = before if before and _by_name(before) == _by_name(now) else now
        return available

    def _warnings(self) -> list[str]:
        offered, warnings = {each.name: each for each in self.servers}, []
        for server in self.running:
            if server.name in offered and not offered[server.name].tools:
                continue
            if server.state == "failed":
                warnings.append(f"The MCP server {server.name} is not running. {server.problem}")
            elif server.state == "starting" and server.name not in offered:
                warnings.append(
                    f"The MCP server {server.name} is slow to start, so it is left out. /mcp adds it."
                )
        for before in self._log.setup.servers:
            if before.tools and before.name not in offered:
                warnings.append(
                    f"The MCP server {before.name} is not configured now, so its tools are left out."
                )
            elif offered.get(before.name, before) != before and before.name not in self._switched:
                warnings.append(
                    f"The MCP server {before.name} has changed its tools, so the cache starts again."
                )
        unknown = self.running.unknown_allowed_tools() if self.running else []
        return warnings + [f"--allow-tool names {name}, which no MCP server has." for name in unknown]

    def _tools(self) -> list[ToolSchema]:
        return [tool for server in self.servers for tool in server.tools]

    def _named(self, name: str) -> list[str]:
        """The list that the model reads leaves the server out of each name, so it may too."""
        names = [tool.name for tool in self._tools()]
        return [name] if name in names else [each for each in names if short_name(each) == name]

    def _resolved(self, name: str) -> str:
        if len(named := self._named(name)) == 1:
            return named[0]
        close = named or difflib.get_close_matches(name[:100], [tool.name for tool in self._tools()])
        advice = f" Did you mean {' or '.join(close)}?" if close else ""
        raise NotRun(f"no MCP tool is named {name[:100]!r}.{advice}")


def _by_name(server: ServerTools) -> dict[str, ToolSchema]:
    """Some servers list their tools in another order at each start."""
    return {tool.name: tool for tool in server.tools}
