"""Keeps requests to a service within its rate limit."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agent.errors import ToolError


class RateLimited(ToolError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"It is rate-limited for another {math.ceil(seconds)} s.")
        self.seconds = seconds


class Pace:
    def __init__(self, seconds_apart: float, at_once: int = 3) -> None:
        self._seconds_apart = seconds_apart
        self._places = asyncio.Semaphore(at_once)
        self._queue = asyncio.Lock()
        self._next_start = 0.0
        self._limited_until = 0.0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Waits for the next free moment. After a RateLimited, fails at once until that wait is over."""
        async with self._places:
            async with self._queue:
                self._check_limit()
                await asyncio.sleep(self._next_start - time.monotonic())
                self._check_limit()
                self._next_start = time.monotonic() + self._seconds_apart
            try:
                yield
            except RateLimited as limit:
                self._limited_until = time.monotonic() + limit.seconds
                raise

    def _check_limit(self) -> None:
        if (remaining := self._limited_until - time.monotonic()) > 0:
            raise RateLimited(remaining)
