"""All of the configured servers. Every conversation of one Satchel shares them."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from agent.tools.consent import Consent
from agent.tools.mcp.config import ServerConfig
from agent.tools.mcp.server import Server


class Servers:
    def __init__(self, configs: Iterable[ServerConfig] = (), allowed_tools: Iterable[str] = ()) -> None:
        self.consent = Consent(allowed_tools)
        self.on_change: Callable[[], None] = lambda: None  # a server's state has changed
        self.on_warning: Callable[[str], None] = lambda text: None
        self._servers = {
            each.name: Server(each, lambda: self.on_change(), lambda text: self.on_warning(text))
            for each in configs
        }

    def __iter__(self) -> Iterator[Server]:
        return iter(self._servers.values())

    def __len__(self) -> int:
        return len(self._servers)

    def __getitem__(self, name: str) -> Server:
        return self._servers[name]

    def start(self) -> None:
        """Returns at once. It leaves alone those that are disabled, or have been tried."""
        for server in self:
            if server.state == "not started" and not server.config.is_disabled:
                server.start()

    async def settled(self, seconds: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                for server in self:
                    await server.settled()

    def unknown_allowed_tools(self) -> list[str]:
        """Names in --allow-tool that no server has. A server that has listed nothing may have any."""
        known = {name for server in self for name in server.tools}
        unlisted = tuple(f"{server.name}__" for server in self if not server.tools)
        return sorted(name for name in self.consent.allowed - known if not name.startswith(unlisted))

    async def aclose(self) -> None:
        self.on_change = lambda: None
        await asyncio.gather(*(server.aclose() for server in self))
