"""`fetch_page`: the text at a URL."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol, TypeVar

from agent.errors import ToolError
from agent.history.blobs import Blob
from agent.history.messages import Json, ToolSchema
from agent.reading.document import Document, Elsewhere, NeedsBrowser
from agent.reading.reader import read_document
from agent.tools.base import Findings, Traits, whole
from agent.tools.fetch.addresses import AddressGuard

if TYPE_CHECKING:
    from agent.tools.fetch.download import Download, Downloader

_Result = TypeVar("_Result")
Permit = Callable[[str], Awaitable[str]]  # gives the address to fetch in its place, or raises NotRun
_DEADLINE_SECONDS = 45
_MOST_POINTERS = 3
_MOST_AUTHORS = 6
_LACKS_SCHEME = re.compile(r"(?!10\.\d{4,9}/)([\w-]+(\.[\w-]+)+|localhost)(:\d+)?([/?#]|$)")


class Scraper(Protocol):
    """A service that opens a page in a browser of its own."""

    name: str

    async def scrape(self, url: str) -> Document: ...


class FetchPage:
    schema = ToolSchema(
        "fetch_page",
        "Read a web page, PDF or file by URL",
        {
            "type": "object",
            "properties": {
                "url": {"type": "string"},
                "query": {"type": "string", "description": "What to look for in it"},
                "full": {"type": "boolean", "description": "All of it, not an excerpt"},
            },
            "required": ["url"],
        },
    )
    traits = Traits(
        "Read a page with fetch_page, and say in `query` what you are looking for.",
        "any page that you name",
        is_safe_to_repeat=True,
        is_shared=True,
        gives_links=True,
        view_arguments=("query", "full"),
    )

    def __init__(
        self,
        allowed_hosts: Collection[str] = (),
        scraper: Scraper | None = None,
        permit: Permit | None = None,
    ) -> None:
        self._guard = AddressGuard(allowed_hosts)
        self._scraper, self._permit = scraper, permit

    async def run(self, arguments: Json) -> Findings:
        url = arguments["url"].strip()
        if _LACKS_SCHEME.match(url):
            url = f"https://{url}"
        if self._permit:
            url = await self._permit(url)
        try:
            return replace(await self._fetch(url), is_wanted_whole=bool(arguments.get("full")))
        except ToolError as error:
            raise ToolError(f"Could not read {url}: {error}") from error

    async def _fetch(self, requested: str) -> Findings:
        url, note, met_private_host = requested, "", False
        for _ in range(_MOST_POINTERS + 1):
            downloader = await asyncio.to_thread(self._new_downloader)
            try:
                download = await _in_time(downloader.get(url))
                document = await _read(download)
                file = await asyncio.to_thread(Blob.of, download.data) if document.pages else None
                return replace(_findings(document, requested, download.url, note), file=file)
            except Elsewhere as pointer:
                url, note = pointer.url, f"{pointer} That page was read instead."
                met_private_host |= downloader.met_private_host
            except NeedsBrowser as obstacle:
                if self._scraper is None or met_private_host or downloader.met_private_host:
                    raise
                note = f"{obstacle} Read through {self._scraper.name} instead."
                return _findings(await _scraped(self._scraper, url, obstacle), requested, url, note)
            except ToolError as error:
                raise ToolError(f"It points to {url}. {error}" if note else str(error)) from error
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


def _findings(document: Document, requested: str, final: str, note: str) -> Findings:
    record = document.record
    others = ["et al."] if record.authors[_MOST_AUTHORS:] else []
    fields = {
        "Title": document.title,
        "URL": final,
        "Authors": "; ".join([*map(str, record.authors[:_MOST_AUTHORS]), *others]),
        "Date": document.date or record.year,
        "DOI": record.doi,
        "Note": note,
    }
    return whole(document, fields, dict.fromkeys((final, requested)))
