import asyncio
import json

import pytest

from agent.history.log import Log
from agent.history.messages import ToolCall
from agent.tools.mcp.config import configured
from agent.tools.mcp.offer import Offer
from agent.tools.mcp.servers import Servers
from agent.tools.toolbox import Toolbox
from tests.fakes.mcp_server import entry, recorded


class Rig:
    """A toolbox with servers, and what they were sent."""

    def __init__(self, folder):
        self.folder, self.record, self.started = folder, folder / "record", []

    def notes(self, *flags, **env):
        return entry(self.record, *flags, **env)

    async def start(self, allow=(), log=None, **tables):
        self.servers = Servers(configured(tables or {"notes": self.notes()}, (), self.folder), allow)
        self.started.append(self.servers)
        self.toolbox = Toolbox(mcp=Offer(self.servers, log or Log()))
        return "\n".join(notice.text for notice in await self.toolbox.prepare())

    async def call(self, tool, /, **arguments):
        return await self.toolbox.run(ToolCall("c", tool, json.dumps(arguments)), "r1")

    def recorded(self, kind):
        return recorded(self.record, kind)

    async def until(self, condition):
        async with asyncio.timeout(20):
            while not condition():
                await asyncio.sleep(0.01)


@pytest.fixture
async def rig(tmp_path):
    rig = Rig(tmp_path)
    yield rig
    for servers in rig.started:
        await servers.aclose()
