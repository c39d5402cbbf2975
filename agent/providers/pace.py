"""How fast one model is asked. A rate limit pauses all of its requests, and halves how many go at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

MOST_AT_ONCE = 16


class Pace:
    def __init__(self) -> None:
        self._allowed = float(MOST_AT_ONCE)
        self._running = self._pauses = 0
        self._changed = asyncio.Event()

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        while self._pauses or self._running >= int(self._allowed):
            self._changed.clear()
            await self._changed.wait()
        self._running += 1
        try:
            yield
            self._allowed = min(self._allowed + 1 / self._allowed, MOST_AT_ONCE)
        finally:
            self._running -= 1
            self._changed.set()

    async def pause(self, seconds: float) -> None:
        """For a request that was refused. Those refused along with it do not slow the pace again."""
        if not self._pauses:
            self._allowed = max((self._running + 1) / 2, 1)
        self._pauses += 1
        try:
            await asyncio.sleep(seconds)
        finally:
            self._pauses -= 1
            self._changed.set()
