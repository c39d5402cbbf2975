"""What is made ready behind the first screen: libraries, the model, and the index of documents."""

import asyncio
import gc
from collections.abc import Callable, Coroutine
from importlib import import_module
from typing import Any

from agent.conversation import Conversation
from agent.events import Changed
from agent.progress import Progress
from tui.chat.view import Voice
from tui.wording import indexed
from tui.workspace import Workspace

_INDEXING_PATIENCE = 10.0  # seconds


class Startup:
    def __init__(self, workspace: Workspace, voice: Voice, shown: Callable[[], Conversation]) -> None:
        self.indexing_report = ""
        self._workspace, self._voice, self._shown = workspace, voice, shown
        self._has_libraries = asyncio.Event()
        self._indexing: asyncio.Task[None] | None = None
        self._connecting: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def load(self) -> None:
        # One after another, because two threads that import the same package can see it half made.
        await asyncio.to_thread(import_module, "agent.loop")
        if model := self._shown().choices.model:
            await asyncio.to_thread(self._workspace.models.limits, model)
        self._has_libraries.set()
        self.connect()
        self.index()
        self._workspace.servers.on_change = lambda: self._shown().announce(Changed())
        self._workspace.servers.start()

    def index(self, *, anew: bool = False) -> None:
        if anew and self._indexing:
            self._indexing.cancel()  # what it has read is kept
        if self._workspace.documents(self._shown()).folders and (
            anew or self._indexing is None or self._indexing.done()
        ):
            self._indexing = self._start(self._index())

    async def libraries(self) -> None:
        await self._has_libraries.wait()

    async def ready(self) -> None:
        """For a turn. It waits for a small folder's index, and makes do with part of a large one's."""
        await self.libraries()
        if self._indexing and self._indexing.cancelled():
            self.index()
        if self._indexing and not self._indexing.done():
            await asyncio.wait([self._indexing], timeout=_INDEXING_PATIENCE)
        if self._shown().toolbox.mcp.would_wait:
            self._voice.status.say("Waiting for the MCP servers")

    def connect(self) -> None:
        if self._has_libraries.is_set() and self._shown().choices.model:
            self._connecting = self._start(self._connect())

    def cancel_connecting(self) -> None:
        if self._connecting:
            self._connecting.cancel()

    def cancel(self) -> None:
        self._workspace.embedder.pause()
        for task in self._tasks:
            task.cancel()

    async def _connect(self) -> None:
        conversation = self._shown()
        await conversation.models.provider(conversation.choices.model)
        gc.freeze()  # what the libraries made, which every full collection would otherwise visit
        conversation.announce(Changed())  # its window may be known only now

    async def _index(self) -> None:
        refreshed = await self._workspace.documents(self._shown()).refresh(
            lambda done, due: self._voice.status.progress(Progress("Indexing documents", done, due))
        )
        self.indexing_report = indexed(refreshed)
        lines = self.indexing_report.splitlines()
        more = [f"and {len(lines) - 5} more: /sources lists them."] if len(lines) > 5 else []
        self._voice.say("\n".join(lines[:5] + more), "warning" if refreshed.skipped else "information")

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finish)
        return task

    def _finish(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._voice.status.end_progress()
        error = None if task.cancelled() else task.exception()
        if isinstance(error, Exception) and not self._voice.status.is_busy:  # a running turn meets it too
            self._voice.complain(error)
