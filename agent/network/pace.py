"""Keeps requests to a service or a site within its rate limit, across conversations and workers."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import TypeVar
from weakref import WeakKeyDictionary

from agent.errors import ToolError

_Answer = TypeVar("_Answer")
_DEFAULT_REST_SECONDS = 30
_LONGEST_REST_SECONDS = 86_400


class RateLimited(ToolError):
    def __init__(self, seconds: float, remedy: str = "") -> None:
        wait = f"{math.ceil(seconds)} s" if seconds < 7_200 else f"{seconds / 3_600:.0f} hours"
        super().__init__(f"It is rate-limited for another {wait}. {remedy}".strip())
        self.seconds, self.remedy = seconds, remedy


def retry_after(stated: str) -> float:
    """The seconds that a `Retry-After` header asks for, as a number or as a date."""
    seconds: float = _DEFAULT_REST_SECONDS
    with suppress(ValueError, OverflowError):
        is_number = stated.replace(".", "", 1).isdecimal()
        seconds = float(stated) if is_number else parsedate_to_datetime(stated).timestamp() - time.time()
    return min(max(seconds, 0), _LONGEST_REST_SECONDS)


@dataclass(slots=True)
class _Queue:
    places: asyncio.Semaphore
    front: asyncio.Lock = field(default_factory=asyncio.Lock)
    least_gap: float = 0
    next_start: float = 0
    limited_until: float = 0
    remedy: str = ""


_QUEUES: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[str, _Queue]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Pace:
    name: str  # all with one name wait in one queue
    seconds_apart: float
    at_once: int = 3
    patience: float = 0  # a rate limit of up to this many seconds is waited out, once

    async def run(self, request: Callable[[], Awaitable[_Answer]]) -> _Answer:
        """Waits for the next free moment. During a longer rate limit, it fails at once and sends nothing."""
        try:
            return await self._run(request)
        except RateLimited as limit:
            if limit.seconds > self.patience:
                raise
        return await self._run(request)

    def slow_to(self, seconds_apart: float) -> None:
        """For a service that states its own limit."""
        self._queue.least_gap = seconds_apart

    @property
    def _queue(self) -> _Queue:
        queues = _QUEUES.setdefault(asyncio.get_running_loop(), {})
        return queues.setdefault(self.name, _Queue(asyncio.Semaphore(self.at_once)))

    async def _run(self, request: Callable[[], Awaitable[_Answer]]) -> _Answer:
        queue = self._queue
        async with queue.places:
            async with queue.front:
                while (wait := max(queue.next_start, queue.limited_until) - time.monotonic()) > 0:
                    if (remaining := queue.limited_until - time.monotonic()) > self.patience:
                        raise RateLimited(remaining, queue.remedy)
                    await asyncio.sleep(wait)
                queue.next_start = time.monotonic() + max(self.seconds_apart, queue.least_gap)
            try:
                return await request()
            except RateLimited as limit:
                queue.limited_until = max(queue.limited_until, time.monotonic() + limit.seconds)
                queue.remedy = limit.remedy
                raise
