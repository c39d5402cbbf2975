"""The user's folders of documents, as one collection that `search_docs` can use while it is indexed."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from agent.embedding.embedder import Embedder
from agent.embedding.vectors import Vectors
from agent.errors import SatchelError
from agent.history.sources import Source
from agent.reading.kinds import is_sheet
from agent.tools.search_docs import describe_document
from store.documents.folder import printable
from store.documents.folder_index import FolderIndex, Refreshed

_OVERVIEW = 1_200  # characters, which go with every request


class Library:
    """The first folder's documents go by their paths within it, and a later one's begin with its name."""

    def __init__(
        self,
        embedder: Embedder,
        on_warning: Callable[[str], None] = lambda message: None,
        folders: Iterable[Path] = (),
    ) -> None:
        self._unopened = list(folders)
        self.on_warning = on_warning
        self._meaning = embedder
        self._indexes: dict[str, FolderIndex] = {}  # by what their documents' names begin with
        self._described: dict[str, Source] = {}
        self._refreshing = asyncio.Lock()
        self._learning: asyncio.Task[None] | None = None

    @property
    def folders(self) -> list[Path]:
        return [*(index.folder for index in self._indexes.values()), *self._unopened]

    @property
    def sheets(self) -> dict[str, Path]:
        """The CSV and Excel files that have been found, by their documents' names."""
        found = ((prefix, each.listing.files) for prefix, each in list(self._indexes.items()) if each.listing)
        return {
            prefix + file.name: file.path for prefix, files in found for file in files if is_sheet(file.name)
        }

    async def add(self, folder: Path) -> None:
        """Its files are read by the next `refresh`."""
        index = await FolderIndex.open(folder)
        if any(index.folder.is_relative_to(each.folder) for each in self._indexes.values()):
            await index.close()
        else:
            self._indexes[self._prefix(index.folder) if self._indexes else ""] = index

    async def close(self) -> None:
        if self._learning:
            self._learning.cancel()
            await asyncio.wait([self._learning])
        for index in self._indexes.values():
            await index.close()

    async def refresh(self, progress: Callable[[int, int], None]) -> Refreshed:
        """`progress` gets how many of the changed files are done. Their vectors follow in the background."""
        async with self._refreshing:
            while self._unopened:
                await self.add(self._unopened[0])
                del self._unopened[0]
            indexes = dict(self._indexes)
            for index in indexes.values():
                await index.survey()
            self._described, due = await self.catalogue(), self._waiting
            progress(0, due)
            reports = {
                prefix: await index.catch_up(lambda: progress(due - self._waiting, due))
                for prefix, index in indexes.items()
            }
            self._described = await self.catalogue()
        if self._learning:
            self._learning.cancel()
        self._learning = asyncio.create_task(self._learn())
        return Refreshed(
            sum(each.indexed for each in reports.values()),
            sum(each.unchanged for each in reports.values()),
            [(prefix + name, reason) for prefix, each in reports.items() for name, reason in each.skipped],
        )

    async def learned(self) -> None:
        """Waits until the documents have their vectors."""
        if self._learning:
            await asyncio.wait([self._learning])

    @property
    def overview(self) -> str:
        """For the instructions: the documents with their titles if they are few, or else some names."""
        unread = (prefix + file.name for prefix, each in self._indexes.items() for file in each.waiting)
        sources = {name: Source(name) for name in unread} | self._described
        line = "; ".join(describe_document(sources[name]) for name in sorted(sources)[:_OVERVIEW])
        if len(line) > _OVERVIEW:
            line = "; ".join(sorted(sources))
        if len(line) > _OVERVIEW:
            line = f"{line[: _OVERVIEW // 2].rpartition('; ')[0]}; and more, {len(sources):,} in all"
        return " ".join(line.split())

    @property
    def shortfall(self) -> str:
        listings = [index.listing for index in self._indexes.values()]
        if not all(listings):
            return "The documents are still being indexed, so a search may miss some."
        if not self._waiting:
            return ""
        files = sum(len(listing.files) for listing in listings if listing)
        done = files - self._waiting
        return f"Only {done:,} of {files:,} documents are indexed so far, so a search may miss some."

    async def catalogue(self) -> dict[str, Source]:
        return {
            prefix + source.url: replace(source, url=prefix + source.url)
            for prefix, index in list(self._indexes.items())
            for source in await index.catalogue()
        }

    async def read(self, name: str) -> str:
        prefix = self._prefix_of(name)
        return await self._indexes[prefix].read(name.removeprefix(prefix))

    async def original(self, name: str) -> bytes:
        prefix = self._prefix_of(name)
        return await asyncio.to_thread((self._indexes[prefix].folder / name.removeprefix(prefix)).read_bytes)

    async def search(self, query: str, most: int) -> list[tuple[str, int]]:
        if shortfall := self.shortfall:
            self.on_warning(shortfall)
        # The scores of different indexes cannot be compared, but their ranks can.
        found = [
            (rank, score, prefix + name, start)
            for prefix, index in list(self._indexes.items())
            for rank, (score, name, start) in enumerate(sorted(await index.search(query, most)))
        ]
        return [(name, start) for _, _, name, start in sorted(found)[:most]]

    async def closeness(self, query: str) -> dict[str, dict[int, float]]:
        found: dict[str, dict[int, float]] = {}
        for prefix, index in list(self._indexes.items()) if self._meaning.is_usable else ():
            digests = await index.digests()
            cosines = await asyncio.to_thread(list, self._vectors(index).closeness(query, digests.values()))
            found.update(zip((prefix + name for name in digests), cosines, strict=True))
        return found

    async def vectors(self, name: str) -> Vectors | None:
        await self._meaning.ready()
        return self._vectors(self._indexes[self._prefix_of(name)]) if self._meaning.is_usable else None

    async def _learn(self) -> None:
        await self._meaning.ready(however_long=True)
        for index in list(self._indexes.values()) if self._meaning.is_usable else ():
            vectors = self._vectors(index)
            with suppress(SatchelError):  # a search will meet the same fault, and report it
                digests = await index.digests()
                await asyncio.to_thread(vectors.keep_only, set(digests.values()))
                for name, key in digests.items():
                    if self._meaning.is_usable and not await asyncio.to_thread(vectors.is_learned, key):
                        await asyncio.to_thread(vectors.learn_whole, await index.read(name))

    @property
    def _waiting(self) -> int:
        return sum(len(index.waiting) for index in self._indexes.values())

    def _vectors(self, index: FolderIndex) -> Vectors:
        return Vectors(self._meaning, index.id)

    def _prefix_of(self, name: str) -> str:
        return max(filter(name.startswith, self._indexes), key=len)

    def _prefix(self, folder: Path) -> str:
        names = (f"{printable(folder.name) or 'root'}{f'-{number}' * (number > 1)}/" for number in count(1))
        return next(
            each for each in names if each not in self._indexes and not (self.folders[0] / each).exists()
        )
