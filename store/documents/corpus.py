"""The documents that one conversation can search: its folders and the library, followed as they change."""

import asyncio
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from agent.embedding.embedder import Embedder
from agent.errors import SatchelError, ToolError
from agent.history.sources import Source
from agent.reading.document import READER_VERSION
from agent.reading.kinds import SUFFIXES, is_sheet, suffix
from agent.retrieval.across import Likely
from agent.retrieval.listing import overview_of
from store.documents.catalogue import Catalogued, catalogue
from store.documents.collections import in_collection
from store.documents.index import Content, Index
from store.documents.indexing import Indexing
from store.documents.items import Item
from store.documents.library import KEPT, Library, Records
from store.documents.released import take_over
from store.documents.roots import items_in, name_of
from store.documents.searching import Searching

_PATIENCE = 10.0  # seconds that a search waits for files to be read


@dataclass(frozen=True, slots=True)
class Refreshed:
    indexed: int
    unchanged: int
    skipped: list[tuple[str, str]]  # a name, and the reason


class Corpus:
    """It opens nothing until it is first refreshed or searched."""

    def __init__(
        self,
        embedder: Embedder,
        folders: Iterable[str] = (),
        library: Library | None = None,
        collection: str = "",
    ) -> None:
        self.folders = list(folders)
        self.library, self.collection = library, collection
        self.entries: dict[str, Catalogued] = {}
        self._embedder = embedder
        self._opened: tuple[Index, Indexing, Searching] | None = None
        self._listed: dict[str, list[Item]] = {}  # by root
        self._records = Records()
        self._extent: object = None  # of the index, which another Satchel may change
        self._waiting = -1  # items that are still to be read; unknown at first
        self._refreshing = asyncio.Lock()
        self._following: asyncio.Task[Refreshed] | None = None

    async def close(self) -> None:
        if self._following:
            self._following.cancel()
            await asyncio.gather(self._following, return_exceptions=True)
        if self._opened:
            await self._opened[2].stop_learning()
            await self._opened[0].close()

    async def refresh(
        self, progress: Callable[[int, int], None] = lambda done, due: None, *, is_for_search: bool = True
    ) -> Refreshed:
        """`progress` gets how many of the changed files are done."""
        async with self._refreshing:
            index, indexing, searching = await self._open()
            listed, extent, read_before = await self._list(), await index.extent(), indexing.read
            records = await self.library.records() if self.library else Records()
            if (listed, records, extent) != (self._listed, self._records, self._extent) or self._waiting:
                await self._catch_up(listed, records, progress)
                self._extent = extent
                if is_for_search and self.folders and not self.library:
                    searching.learn(self.entries)
            searchable, indexed = (
                sum(each.is_searchable for each in self.entries.values()),
                indexing.read - read_before,
            )
            return Refreshed(indexed, max(searchable - indexed, 0), sorted(self.unreadable.items()))

    async def catalogue(self) -> dict[str, Source]:
        """As the files are now. If reading them takes long, it makes do with what is read."""
        if self._following is None or self._following.done():
            self._following, patience = asyncio.create_task(self.refresh()), _PATIENCE
        else:
            patience = _PATIENCE / 5
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(self._following), patience)
        if self._waiting:
            await self._survey()
        return {name: each.source for name, each in self.entries.items() if each.is_searchable}

    @property
    def overview(self) -> str:
        """For the instructions. It says nothing of the library that would take opening it."""
        own = {item.id for folder in self.folders for item in self._listed.get(folder, ())}
        sources = [each.source for each in self.entries.values() if each.item.id in own and not each.problem]
        library = f"the collection {self.collection}" if self.collection else "their library"
        return "; ".join(filter(None, [overview_of(sources), library if self.library else ""]))

    @property
    def shortfall(self) -> str:
        if self._waiting < 0:
            return "The documents are still being indexed, so a search may miss some."
        files = sum(not each.problem for each in self.entries.values())
        done = f"Only {files - self._waiting:,} of {files:,} documents are indexed so far"
        return f"{done}, so a search may miss some." if self._waiting else ""

    @property
    def unreadable(self) -> dict[str, str]:
        return {name: each.problem for name, each in self.entries.items() if each.problem}

    @property
    def unsearched(self) -> str:
        """Files that are no documents at all, such as programs, go without saying."""
        failed = [name for name, each in self.entries.items() if each.problem and suffix(name) in SUFFIXES]
        scans = [
            name for name, each in self.entries.items() if each.source.scanned_pages == each.source.pages > 0
        ]
        kinds = (
            (failed, "Not searched, since they cannot be read"),
            (scans, "Scans, with no text to search"),
        )
        return " ".join(
            f"{kind}: {', '.join(names[:3])}{f' and {len(names) - 3:,} more' if names[3:] else ''}."
            for names, kind in kinds
            if names
        )

    @property
    def sheets(self) -> dict[str, Path]:
        """Of the folders alone. The library is listed later, and its sheets would change the tools then."""
        sheets = self._sheets()
        own = {item.id for folder in self.folders for item in self._listed.get(folder, ())} if sheets else ()
        return {name: path for name, path in sheets.items() if self.entries[name].item.id in own}

    async def all_sheets(self) -> dict[str, Path]:
        await self.catalogue()
        return self._sheets()

    @property
    def contents(self) -> set[int]:
        return {each.content.key for each in self.entries.values() if each.content}

    async def records(self) -> Records:
        """For an export: the user's record of a work holds however the work was read. No file is read."""
        records = await self.library.records() if self.library else Records()
        found = list[tuple[str, Item, Content | None]]()
        for root, items in (await self._list()).items():
            places = await (await self._open())[0].places(root)
            found += [("", item, places.get(item.id, ("", None))[1]) for item in items]
        entries = await asyncio.to_thread(catalogue, found, records, {})
        return records.with_own(each.source for each in entries.values())

    async def read(self, name: str) -> str:
        if not ((entry := self.entries.get(name)) and entry.content):
            raise ToolError(f"{name} has just been changed or removed. Search again.")
        return await (await self._open())[0].text(entry.content.key)

    async def original(self, name: str) -> bytes:
        item = self.entries[name].item
        try:
            if item.kept and self.library:
                return await self.library.kept_file(item)
            return await asyncio.to_thread(Path(item.path).read_bytes)
        except (OSError, SatchelError) as error:
            raise ToolError(f"The library has no file of {name} to show.") from error

    async def likely(self, query: str) -> list[Likely]:
        if shortfall := self.shortfall:
            self._embedder.on_warning(shortfall)
        return await (await self._open())[2].likely(query, self.entries)

    async def holding(self, words: str) -> list[str]:
        return await (await self._open())[2].holding(words, self.entries)

    async def learned(self) -> None:
        """Waits until the documents have their vectors."""
        await asyncio.wait([(await self._open())[2].learn(self.entries)])

    async def forget(self, root: str) -> None:
        """One that has left the library, or was only ever given with --docs."""
        index, _, searching = await self._open()
        await index.forget(root)
        await searching.sweep()

    async def purge(self, contents: set[int]) -> None:
        """Those that have left the library, even if a folder given with --docs has held them too."""
        index, _, searching = await self._open()
        await index.forget_contents(contents)
        await searching.sweep()

    def _sheets(self) -> dict[str, Path]:
        items = ((name, each.item) for name, each in self.entries.items() if not each.problem)
        return {name: Path(item.path) for name, item in items if item.path and is_sheet(name)}

    async def _open(self) -> tuple[Index, Indexing, Searching]:
        if self._opened is None:
            index = await Index.open()
            if self._opened is None:
                self._opened = index, Indexing(index, self.library), Searching(index, self._embedder)
            else:
                await index.close()
        return self._opened

    async def _list(self) -> dict[str, list[Item]]:
        listed = {folder: await asyncio.to_thread(_items, folder) for folder in self.folders}
        for folder in filter(os.path.isdir, self.folders[1:]):
            listed[folder] = [replace(each, name=f"{name_of(folder)}/{each.name}") for each in listed[folder]]
        if library := self.library:
            excluded = await library.excluded()
            for root in await library.roots():
                items = await library.kept() if root == KEPT else await asyncio.to_thread(_items, root)
                listed.setdefault(root, [each for each in items if each.id not in excluded])
        return listed

    async def _catch_up(
        self, listed: dict[str, list[Item]], records: Records, progress: Callable[[int, int], None]
    ) -> None:
        index, indexing, searching = await self._open()
        for root in listed.keys() - self._listed.keys():
            await take_over(root, index)
        self._listed, self._records = listed, records
        waiting, gone = await self._survey()
        progress(0, len(waiting))
        if waiting:
            await indexing.run(waiting, lambda done: progress(done, len(waiting)))
        for root, items in gone.items():  # only now, so that a file which has moved is not read again
            await index.forget(root, items)
        await searching.sweep()
        if waiting:
            await self._survey()
        self._waiting = 0
        if self.library and not (self.folders or self.collection):
            await self.library.note_sheets(bool(self._sheets()))

    async def _survey(self) -> tuple[list[tuple[str, Item]], dict[str, set[str]]]:
        """Brings the entries up to date. Returns what must be read, and what is gone from each root."""
        index, indexing, _ = await self._open()
        found, waiting, gone = list[tuple[str, Item, Content | None]](), list[tuple[str, Item]](), {}
        for root, items in self._listed.items():
            places, prefix = await index.places(root), name_of(root)
            is_away = any(
                each.id == root and each.problem for each in items
            )  # such as a disk that is unplugged
            if not is_away and (lost := places.keys() - {each.id for each in items if not each.problem}):
                gone[root] = lost
            for item in items if root in self.folders else in_collection(self.collection, root, items):
                stamp, content = places.get(item.id, ("", None))
                content = (
                    content if stamp in ("", item.stamp) else None
                )  # a changed file's old text is never sent
                is_current = stamp == item.stamp and content and content.reader >= READER_VERSION
                if not (is_current or item.problem or item in indexing.failed):
                    waiting.append((root, item))
                found.append((prefix, item, content))
        self.entries = await asyncio.to_thread(catalogue, found, self._records, indexing.failed)
        self._waiting = len(waiting)
        return waiting, gone


def _items(root: str) -> list[Item]:
    try:
        return items_in(root)
    except SatchelError as error:
        return [Item(root, name_of(root), problem=error.cause)]
