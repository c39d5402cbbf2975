"""One server's life: started in the background, started again after a crash, and ended with Satchel."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from agent.errors import ToolError
from agent.history.entries import ServerTools
from agent.history.messages import Json
from agent.tools.mcp.config import ServerConfig
from agent.tools.mcp.listed import Listed

if TYPE_CHECKING:
    from agent.tools.mcp.connection import Connection

START_SECONDS = 120  # npx and uvx download a server the first time
State = Literal["not started", "starting", "running", "failed"]


class Server:
    def __init__(
        self, config: ServerConfig, on_change: Callable[[], None], tell: Callable[[str], None]
    ) -> None:
        self.config, self.name = config, config.name
        self.state: State = "not started"
        self.problem = ""  # why it failed
        self.tools: dict[str, Listed] = {}  # they outlast a crash, so that the cached prefix does too
        self._on_change, self._tell = on_change, tell
        self._connection: Connection | None = None
        self._life: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()
        self._is_closed = False

    @property
    def listing(self) -> ServerTools:
        return ServerTools(self.name, tuple(tool.schema for tool in self.tools.values()))

    def start(self) -> None:
        if self.state in ("not started", "failed") and not self._is_closed:
            self._connection = None
            self._become("starting")
            self._life = asyncio.create_task(self._live())

    def restart(self) -> None:
        """For a server that hangs. Calls that are under way fail."""
        if self.state == "running" and self._connection and self._life:
            self._connection.ended.set()
            self._life.add_done_callback(lambda _: self.start())
        self.start()

    async def settled(self) -> None:
        """Waits until it is running or has failed."""
        if self.state == "starting":
            await self._settled.wait()

    async def require_running(self) -> None:
        if self.state == "running" and self._connection and self._connection.ended.is_set():
            await self._gone()
        self.start()
        try:
            await asyncio.wait_for(self.settled(), self.config.call_seconds)
        except TimeoutError:
            raise ToolError(f"The server {self.name} is still starting.") from None
        if self.state != "running":
            raise ToolError(f"The server {self.name} could not start. {self.problem}")

    async def call(self, tool: Listed, arguments: Json) -> Json:
        """Sends it once, whatever happens."""
        await self.require_running()
        connection, life = self._connection, self._life
        assert connection and life
        doubt = "" if tool.is_read_only else " The call may have done its work: check before you repeat it."
        seconds = self.config.call_seconds
        try:
            async with asyncio.timeout(seconds):
                result = await connection.call(tool.own_name, arguments)
        except TimeoutError:
            raise ToolError(f"The server {self.name} took over {seconds:g} seconds.{doubt}") from None
        if result is None:
            await asyncio.wait([life])
            news = f"The server {self.name} stopped, and the next call starts it again."
            raise ToolError(f"{news}{doubt} {connection.explained()}")
        return result

    async def aclose(self) -> None:
        self._is_closed = True
        # A session that has ended is already stopping its process, and a cancellation would interrupt that.
        if self._life and not (self._connection and self._connection.ended.is_set()):
            self._life.cancel()
        await self._gone()

    async def _gone(self) -> None:
        if self._life:
            await asyncio.wait([self._life])

    async def _live(self) -> None:
        """The SDK must open and close a session in one task."""
        self._connection = connection = await asyncio.to_thread(
            _new_connection, self.config, self._ask_to_sign_in
        )
        try:
            async with asyncio.timeout(START_SECONDS) as deadline, connection.opened():
                self.tools = await connection.tools()
                deadline.reschedule(None)
                self._become("running")
                following = asyncio.create_task(connection.follow_tools(self._take))
                try:
                    await connection.ended.wait()
                finally:
                    following.cancel()
        except TimeoutError:
            self._become("failed", f"It did not answer in {START_SECONDS} seconds. {connection.last_words()}")
        except Exception as error:
            self._become("failed", connection.explained(error))
        else:
            self._become("failed", connection.explained())

    def _take(self, tools: dict[str, Listed]) -> None:
        self.tools = tools
        self._on_change()

    def _ask_to_sign_in(self, address: str) -> None:
        self._tell(f"The MCP server {self.name} wants you to sign in, in your browser: {address}")

    def _become(self, state: State, problem: str = "") -> None:
        self.state, self.problem = state, problem.strip()
        self._settled.clear() if state == "starting" else self._settled.set()
        self._on_change()


def _new_connection(config: ServerConfig, on_sign_in: Callable[[str], None]) -> "Connection":
    from agent.tools.mcp.connection import Connection

    return Connection(config, on_sign_in)
