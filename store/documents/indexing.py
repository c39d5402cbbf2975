"""Reads items into the index, on every core. If it is interrupted, what is done stays done."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from agent.errors import Crashed, ToolError
from agent.history.sources import content_hash
from agent.processes.pool import POOL_SIZE, run_in_child
from agent.reading.document import READER_VERSION, Document
from agent.reading.kinds import suffix
from agent.retrieval.analysis import Analysed, analyse, read_and_analyse
from store.documents.index import Index, Sighting
from store.documents.items import Item
from store.documents.library import Library

_SPELL = 0.5  # seconds between two commits, and so between two reports of progress
_SECONDS = 300  # for one file
_LARGE = 5_000_000  # bytes: a child that has read more gives its memory back
_NO_FILE = "[Note: the library has only this title and abstract, and no file.]"


class Indexing:
    def __init__(self, index: Index, library: Library | None) -> None:
        self.failed: dict[Item, str] = {}  # for a passing cause, so the next launch tries them again
        self.read = 0  # how many it has had to read
        self._index, self._library = index, library

    async def run(self, waiting: Sequence[tuple[str, Item]], on_commit: Callable[[int], None]) -> None:
        """Each item comes with its root. `on_commit` gets how many are done."""
        queue, seen, done, due = iter(waiting), list[Sighting](), 0, time.monotonic() + _SPELL
        begun: set[str] = set()

        async def commit() -> None:
            nonlocal seen, due
            batch, seen, due = seen, [], time.monotonic() + _SPELL
            await self._index.store(batch)
            on_commit(done)

        async def work() -> None:
            nonlocal done
            for root, item in queue:
                try:
                    sighting = await self._sight(root, item, begun)
                    seen.append(sighting)
                except (OSError, Crashed) as error:
                    self.failed[item] = _cause(error)
                done += 1
                if time.monotonic() > due and done < len(waiting):
                    await commit()

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(POOL_SIZE + 1):  # one more, so that no core waits for a commit
                    group.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        await commit()

    async def _sight(self, root: str, item: Item, begun: set[str]) -> Sighting:
        data, name = await asyncio.to_thread(_content, item) if item.path else (b"", item.stamp)
        sighting = Sighting(root, item.id, item.stamp, name)
        if await self._index.has(name, READER_VERSION) or name in begun:
            return sighting
        begun.add(name)
        read: Analysed | str
        try:
            read = await self._read(item, data)
            self.read += 1
        except Crashed:
            raise
        except ToolError as error:
            read = str(error)
        return sighting._replace(read=read, reader=READER_VERSION)

    async def _read(self, item: Item, data: bytes) -> Analysed:
        if item.kept and self._library:
            return await asyncio.to_thread(analyse, Document("", await self._library.kept_text(item)))
        if not item.path:
            text = f"# {item.record.title}\n\n{_NO_FILE}\n\n{item.abstract}".strip()
            return await asyncio.to_thread(analyse, Document("", text))
        name = Path(item.name).name
        work = partial(read_and_analyse, data, name)
        read = await run_in_child(work, seconds=_SECONDS, reuse=len(data) < _LARGE)
        # A title that is only the file's name would go stale when the file is renamed.
        return replace(read, source=replace(read.source, title="")) if read.source.title == name else read


def _content(item: Item) -> tuple[bytes, str]:
    """The same bytes are read in another way under another ending."""
    data = Path(item.path).read_bytes()
    return data, content_hash(data) + suffix(item.name)


def _cause(error: OSError | Crashed) -> str:
    if isinstance(error, TimeoutError):
        return f"It took over {_SECONDS} seconds to read."
    return f"{error.strerror}." if isinstance(error, OSError) else str(error)
