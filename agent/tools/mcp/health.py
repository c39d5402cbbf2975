"""Starts each server once to see that it works, and calls none of its tools."""

from agent.errors import SatchelError
from agent.paths import config_folder
from agent.settings import Settings
from agent.tools.mcp.config import configured
from agent.tools.mcp.server import Server
from agent.tools.mcp.servers import Servers

_PATIENCE = 30  # seconds


async def check_servers(settings: Settings) -> str:
    """Describes them all, as an error if any does not work."""
    servers = Servers(configured(settings.mcp_tables, settings.mcp, config_folder()), settings.allow_tool)
    try:
        servers.start()
        await servers.settled(_PATIENCE)
        lines = [f"{server.name}: {_state(server)}" for server in servers]
        unknown = [
            f"--allow-tool names {name}, which no server has." for name in servers.unknown_allowed_tools()
        ]
        if unknown or any(server.state in ("failed", "starting") for server in servers):
            raise SatchelError("\n".join([*lines, *unknown]))
        return "\n".join(lines) or "no server is configured"
    finally:
        await servers.aclose()


def _state(server: Server) -> str:
    readers = sum(tool.is_read_only for tool in server.tools.values())
    return {
        "running": f"{readers} of {len(server.tools)} tools are read-only.",
        "not started": "disabled.",
        "starting": f"It has not answered in {_PATIENCE} seconds.",
        "failed": server.problem,
    }[server.state]
