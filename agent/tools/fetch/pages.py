"""Reads what is at one address, following a page that only points to another."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, TypeVar

from agent.errors import ToolError
from agent.history.blobs import Blob
from agent.history.sources import Version
from agent.reading.document import Document, Elsewhere, NeedsBrowser
from agent.reading.reader import read_document
from agent.reading.walls import Wall, is_bare_wall
from agent.tools.fetch.addresses import AddressGuard

if TYPE_CHECKING:
    from agent.tools.fetch.download import Download, Downloader

_Result = TypeVar("_Result")
_DEADLINE_SECONDS = 45
_MOST_POINTERS = 3


class Scraper(Protocol):
    """A service that opens a page in a browser of its own."""

    name: str

    async def scrape(self, url: str) -> Document: ...


@dataclass(frozen=True, slots=True)
class Page:
    document: Document
    url: str  # where it was in the end
    notes: tuple[str, ...] = ()
    file: Blob | None = None  # if its pages can be viewed
    version: Version = ""


class Pages:
    def __init__(self, guard: AddressGuard, scraper: Scraper | None) -> None:
        self._guard, self._scraper = guard, scraper

    async def read(self, url: str) -> Page:
        notes: tuple[str, ...] = ()
        met_private_host = False
        for _ in range(_MOST_POINTERS + 1):
            downloader = await asyncio.to_thread(self._new_downloader)
            try:
                download = await _in_time(downloader.get(url))
                document = await _read(download)
                file = await asyncio.to_thread(Blob.of, download.data) if document.pages else None
                return Page(document, download.url, notes, file)
            except Elsewhere as pointer:
                url, notes = pointer.url, (f"{pointer} That page was read instead.",)
                met_private_host |= downloader.met_private_host
            except NeedsBrowser as obstacle:
                if self._scraper is None or met_private_host or downloader.met_private_host:
                    raise
                notes = (f"{obstacle} Read through {self._scraper.name} instead.",)
                return Page(await _scraped(self._scraper, url, obstacle), url, notes)
            except ToolError as error:
                raise ToolError(f"It points to {url}. {error}" if notes else str(error)) from error
        raise ToolError(f"It only points to other pages, the last of them {url}.")

    def _new_downloader(self) -> "Downloader":
        from agent.tools.fetch.download import Downloader

        return Downloader(self._guard)


async def _in_time(work: Awaitable[_Result]) -> _Result:
    try:
        async with asyncio.timeout(_DEADLINE_SECONDS):
            return await work
    except TimeoutError:
        raise ToolError(f"It took over {_DEADLINE_SECONDS} seconds.") from None


async def _read(download: "Download") -> Document:
    """Reading has its own deadline, since fifty documents may be waiting for a reader."""
    if download.content_type.startswith("text/plain") and is_bare_wall(download.data):
        raise Wall
    may_be_a_book = download.data.startswith(b"%PDF-")
    seconds = _DEADLINE_SECONDS * (4 if may_be_a_book else 1)
    return await read_document(
        download.data, content_type=download.content_type, url=download.url, seconds=seconds
    )


async def _scraped(scraper: Scraper, url: str, obstacle: NeedsBrowser) -> Document:
    try:
        return await _in_time(scraper.scrape(url))
    except ToolError as error:
        raise ToolError(f"{obstacle} {scraper.name} failed too: {error}") from error
