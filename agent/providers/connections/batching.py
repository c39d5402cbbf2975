"""Reads a stream in batches. Waking for each word, and passing each on, costs more than all the drawing."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from itertools import groupby
from typing import Any, Self

from agent.providers.readers.base import Delta, ReportedError, StreamReader

ACCEPTED, DONE = object(), object()  # the events that announce the start and the end of a stream
_AT_ONCE = 50  # events, so that the first words and a short reply wait for nothing
_WAS_WAITED_FOR, _PAUSE = 0.002, 0.05  # seconds


class Batches:
    """Feeds the events to the reader in a task of its own, which runs on for as long as more have arrived."""

    def __init__(self, events: AsyncGenerator[Any, None], reader: StreamReader) -> None:
        self._events, self._reader = events, reader
        self._deltas: list[Delta] = []
        self._has_news = asyncio.Event()

    async def __aenter__(self) -> Self:
        self._reading = asyncio.create_task(self._read())
        self._reading.add_done_callback(lambda _: self._has_news.set())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._reading.cancel()
        await asyncio.gather(self._reading, return_exceptions=True)

    async def next(self) -> list[Delta] | None:
        """Waits for an event, then gives all the text since the last call. None at the end of the stream.

        A failure is raised after the text that came before it.
        """
        if not self._reading.done():
            await self._has_news.wait()
            self._has_news.clear()
        elif not self._deltas:
            return self._reading.result()
        deltas, self._deltas = self._deltas, []
        return [kind("".join(each.text for each in run)) for kind, run in groupby(deltas, type)]

    async def _read(self) -> None:
        count, idle = 0, _idle_time()
        async with aclosing(self._events):
            async for event in self._events:
                self._deltas.extend(_deltas_in(event, self._reader))
                self._has_news.set()
                count, before, idle = count + 1, idle, _idle_time()
                # An event that was waited for shows that no other has arrived yet.
                if count > _AT_ONCE and idle - before > _WAS_WAITED_FOR and self._reader.stop is None:
                    await asyncio.sleep(_PAUSE)
                    idle = _idle_time()


def _deltas_in(event: Any, reader: StreamReader) -> Iterator[Delta]:
    if event is ACCEPTED:
        reader.is_accepted = True
    elif event is DONE:
        yield from reader.end(is_announced=True)
    elif event is not None:
        if event.get("error") or "error" in (event.get("type"), event.get("object")):
            raise ReportedError(event)
        reader.has_events = True
        yield from reader.read(event)


def _idle_time() -> float:
    return time.monotonic() - time.process_time()
