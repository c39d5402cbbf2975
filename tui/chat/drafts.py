"""Keeps the words that are not sent yet, so that neither quitting nor a crash loses them."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress

from agent.errors import SatchelError
from store.drafts import DraftStore
from tui.output import tell


class Drafts:
    def __init__(
        self,
        store: DraftStore,
        saved: str,
        read: Callable[[], Iterable[str]],
        pasted: Callable[[], list[str]],
    ) -> None:
        self._store, self._read, self._pasted = store, read, pasted
        self._saved = self._earlier = saved  # the earlier one is a closed window's, until it is shown
        self._is_put_off = False
        self._waiting: asyncio.Task[None] | None = None

    def put_off(self) -> None:
        self._is_put_off = True

    def earlier(self) -> str:
        """For the prompt, once. One that was put off comes when it is next asked for."""
        if self._is_put_off:
            self._is_put_off = False
            return ""
        text, self._earlier = self._earlier, ""
        return text

    def save_soon(self, seconds: float = 0.7) -> None:
        if not seconds or self._waiting is None or self._waiting.done():
            self._waiting = asyncio.create_task(self._save_after(seconds))

    async def save(self, unsent: str) -> None:
        """For the last time, with a question that never left. If the store fails, the terminal gets it."""
        if self._waiting:
            self._waiting.cancel()
        last = [unsent, *self._read()]
        self._read = lambda: last
        await self._save_after(0)
        if self._text and self._text != self._saved:
            tell(f"This could not be stored:\n{self._text}")

    @property
    def _text(self) -> str:
        return "\n".join(filter(None, [self._earlier, *self._read()]))

    async def _save_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        with suppress(SatchelError):  # it is still on screen, and sending it reports the store's fault
            while (text := self._text) != self._saved:
                await self._store.save(text, self._pasted())
                self._saved = text
