"""Keeps the unsent draft, so that neither quitting nor a crash loses it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from agent.errors import SatchelError
from store.preferences import Preferences
from tui.output import tell


class Drafts:
    def __init__(self, preferences: Preferences, saved: str, read: Callable[[], str]) -> None:
        self._preferences = preferences
        self._saved = saved
        self._read = read
        self._waiting: asyncio.Task[None] | None = None

    def save_soon(self, seconds: float = 0.7) -> None:
        if not seconds or self._waiting is None or self._waiting.done():
            self._waiting = asyncio.create_task(self._save_after(seconds))

    async def save(self, unsent: str) -> None:
        """For the last time, with a question that never left. If the store fails, the terminal gets it."""
        if self._waiting:
            self._waiting.cancel()
        text = "\n".join(filter(None, [unsent, self._read()]))
        self._read = lambda: text
        await self._save_after(0)
        if text and text != self._saved:
            tell(f"This could not be stored:\n{text}")

    async def _save_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        with suppress(SatchelError):  # it is still on screen, and sending it reports the store's fault
            while (text := self._read()) != self._saved:
                await self._preferences.set("draft", text)
                self._saved = text
