"""One session with a server. The SDK's types stay in here. Imports it: load this off the event loop."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version

from mcp import Client, types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from pydantic import ValidationError

from agent.errors import SatchelError, ToolError
from agent.history.messages import Json, ToolSchema
from agent.tools.mcp.config import Program, Remote, ServerConfig
from agent.tools.mcp.listed import Listed
from agent.tools.mcp.names import tool_name
from agent.tools.mcp.stderr import Stderr
from agent.tools.mcp.transports import over_http, over_pipes

_MOST_TOOLS = 2_000
_LONGEST_REASON = 400
_REMEDIES = {
    **dict.fromkeys((401, 403), "Put its token in headers."),
    **dict.fromkeys((404, 405), "Check that its url is a Streamable HTTP address, which often ends in /mcp."),
}

# With no handler, the SDK's traceback for each stray line of a server's output would reach the terminal.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class Connection:
    def __init__(self, config: ServerConfig, on_sign_in: Callable[[str], None]) -> None:
        self.ended, self.changed = asyncio.Event(), asyncio.Event()  # the session; its list of tools
        self._on_sign_in = on_sign_in
        self._config = config
        self._stderr: Stderr | None = None
        self._status = 0
        self._lost: BaseException | None = None

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Leaving it ends the server's process."""
        match self._config.route:
            case Program() as program:
                self._stderr = Stderr()
                transport = over_pipes(program, self._stderr, self.ended.set)
            case Remote() as remote:
                transport = over_http(remote, self._note_status, self._on_sign_in)
            case error:
                raise error
        identity = types.Implementation(name="satchel", version=version("satchel"))
        try:
            async with Client(
                transport,
                client_info=identity,
                validate_tool_results=False,
                message_handler=self._hear,
                cache=None,
            ) as self._client:
                yield
        finally:
            if self._stderr:
                await asyncio.to_thread(self._stderr.close)

    async def follow_tools(self, take: Callable[[dict[str, Listed]], None]) -> None:
        """Until it is cancelled. The newest protocol tells of a change only those who listen for it."""

        async def listen() -> None:
            with suppress(Exception):
                async with self._client.listen(tools_list_changed=True) as changes:
                    async for _ in changes:
                        self.changed.set()

        async with asyncio.TaskGroup() as group:
            group.create_task(listen())
            while await self.changed.wait():
                self.changed.clear()
                with suppress(MCPError, ValidationError, SatchelError):
                    take(await self.tools())

    async def _hear(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self.changed.set()

    async def tools(self) -> dict[str, Listed]:
        tools: dict[str, Listed] = {}
        cursor, cursors = None, set[str | None]()
        while self._client.server_capabilities.tools is not None and cursor not in cursors:
            cursors.add(cursor)
            page = await self._client.list_tools(cursor=cursor)
            for tool in page.tools:
                name = tool_name(self._config.name, tool.name, tools)
                schema = ToolSchema(name, (tool.description or tool.title or "").strip(), _parameters(tool))
                tools[name] = Listed(
                    schema, tool.name, bool(tool.annotations and tool.annotations.read_only_hint)
                )
            if len(tools) > _MOST_TOOLS:
                raise SatchelError(f"It lists more than the limit of {_MOST_TOOLS:,} tools.")
            cursor = page.next_cursor or None
        return tools

    async def call(self, own_name: str, arguments: Json) -> Json | None:
        """The result in the protocol's JSON, or None if the session is over. A stop reaches the server."""
        try:
            result = await self._client.call_tool(own_name, arguments)
        except (ConnectionClosedError, SessionNotFoundError) as error:
            self._lost = error
            self.ended.set()
            return None
        except (MCPError, ValidationError) as error:
            raise ToolError(f"The server {self._config.name} failed. {self.explained(error)}") from None
        return result.model_dump(by_alias=True, exclude_none=True)

    def explained(self, error: BaseException | None = None) -> str:
        """Why it failed, or else why it ended."""
        error = error or self._lost
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, SatchelError):
            reason = str(error)
        elif isinstance(error, SessionNotFoundError):
            reason = "It ended the session."
        elif isinstance(error, ValidationError):
            reason = "Its reply does not follow the protocol."
        elif self._status in _REMEDIES or self._status >= 500:
            reason = f"It answered {self._status}. {_REMEDIES.get(self._status, '')}"
        elif self._stderr and (error is None or isinstance(error, ConnectionClosedError)):
            reason = f"It exited. {self.last_words()}"
        elif isinstance(error, ConnectionClosedError):
            reason = f"The connection failed: {str(error.__cause__ or error) or 'no answer'}."
        else:
            reason = f"{str(error).rstrip('.') or type(error).__name__}."
        return self._config.redacted(reason).strip()[:_LONGEST_REASON]

    def last_words(self) -> str:
        words = self._config.redacted(self._stderr.last_words()) if self._stderr else ""
        return words and f"It said: {words[:_LONGEST_REASON]}"

    def _note_status(self, status: int) -> None:
        self._status = status


def _parameters(tool: types.Tool) -> Json:
    """OpenAI refuses an object with no `properties`, and Gemini one with `$schema`."""
    schema = {key: value for key, value in tool.input_schema.items() if key != "$schema"}
    return schema | {"type": "object", "properties": schema.get("properties") or {}}
