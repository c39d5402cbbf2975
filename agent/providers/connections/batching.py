"""Reads a long stream a few events at a time. Waking for each word costs more than all the drawing."""

import asyncio
import time

_AT_ONCE = 50  # events, so that the first words and a short reply wait for nothing
_WAS_WAITED_FOR, _PAUSE = 0.002, 0.05  # seconds


class Batching:
    def __init__(self) -> None:
        self._events, self._idle = 0, _idle_time()

    async def let_more_arrive(self) -> None:
        """Call it after each event. One that was waited for shows that no other has arrived yet."""
        self._events += 1
        if self._events > _AT_ONCE and _idle_time() - self._idle > _WAS_WAITED_FOR:
            await asyncio.sleep(_PAUSE)
        self._idle = _idle_time()


def _idle_time() -> float:
    return time.monotonic() - time.process_time()
