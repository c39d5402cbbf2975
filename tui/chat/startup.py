"""What is made ready behind the first screen: libraries, the model, and the index of documents."""

import asyncio
import gc
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any

from agent.accounting.prices import known_window
from agent.history.entries import Notice
from agent.progress import Progress
from store.codec import encode
from tui.wording import indexed

if TYPE_CHECKING:
    from tui.chat.screen import Chat


class Startup:
    def __init__(self, chat: "Chat") -> None:
        self.indexing_report = ""
        self._chat = chat
        self._has_libraries = asyncio.Event()
        self._indexing: asyncio.Task[None] | None = None
        self._connecting: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def load(self) -> None:
        # One after another, because two threads that import the same package can see it half made.
        await asyncio.to_thread(encode, Notice(""))
        await asyncio.to_thread(known_window, self._chat.conversation.choices.model or "openai:any")
        self._has_libraries.set()
        self.connect()
        if self._chat.workspace.documents:
            self._indexing = self._start(self._index())

    async def libraries(self) -> None:
        await self._has_libraries.wait()

    async def ready(self) -> None:
        """For a turn, which should not search half an index."""
        await self.libraries()
        if self._indexing and not self._indexing.done():
            await asyncio.wait([self._indexing])

    def connect(self) -> None:
        if self._has_libraries.is_set() and self._chat.conversation.choices.model:
            self._connecting = self._start(self._connect())

    def cancel_connecting(self) -> None:
        if self._connecting:
            self._connecting.cancel()

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _connect(self) -> None:
        conversation = self._chat.conversation
        await conversation.models.provider(conversation.choices.model)
        gc.freeze()  # an SDK is some 200,000 objects, which every full collection would visit
        self._chat.changed()

    async def _index(self) -> None:
        chat = self._chat
        assert chat.workspace.documents
        refreshed = await chat.workspace.documents.refresh(
            lambda done, due: chat.status.progress(Progress("Indexing documents", done, due))
        )
        self.indexing_report = indexed(refreshed)
        lines = self.indexing_report.splitlines()
        more = [f"and {len(lines) - 5} more: /sources lists them."] if len(lines) > 5 else []
        chat.say("\n".join(lines[:5] + more), "warning" if refreshed.skipped else "information")

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finish)
        return task

    def _finish(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        chat, error = self._chat, None if task.cancelled() else task.exception()
        if chat.is_attached and not chat.runner.is_busy:  # a running turn meets the same fault, and says so
            chat.status.say()
            if isinstance(error, Exception):
                chat.complain(error)
