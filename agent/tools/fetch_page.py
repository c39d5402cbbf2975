"""`fetch_page`: the text at a URL."""

import asyncio
import re
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from agent.errors import ToolError
from agent.history.messages import Json, ToolSchema
from agent.tools.base import Findings
from agent.tools.reading.addresses import AddressGuard
from agent.tools.reading.document import Document, NeedsBrowser
from agent.tools.reading.reader import read_document

if TYPE_CHECKING:
    from agent.tools.reading.download import Downloader

_DEADLINE_SECONDS = 45
_LACKS_SCHEME = re.compile(r"([\w-]+(\.[\w-]+)+|localhost)(:\d+)?([/?#]|$)")


class Scraper(Protocol):
    """A service that opens a page in a browser of its own."""

    name: str

    async def scrape(self, url: str) -> Document: ...


class FetchPage:
    schema = ToolSchema(
        "fetch_page",
        "Read the web page or PDF at a URL.",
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

    def __init__(self, allowed_hosts: Collection[str] = (), scraper: Scraper | None = None) -> None:
        self._guard = AddressGuard(allowed_hosts)
        self._scraper = scraper

    async def run(self, arguments: Json) -> Findings:
        url = arguments["url"].strip()
        if _LACKS_SCHEME.match(url):
            url = f"https://{url}"
        try:
            async with asyncio.timeout(_DEADLINE_SECONDS):
                return replace(await self._fetch(url), is_wanted_whole=bool(arguments.get("full")))
        except TimeoutError:
            raise ToolError(f"Could not read {url}: It took over {_DEADLINE_SECONDS} seconds.") from None
        except ToolError as error:
            raise ToolError(f"Could not read {url}: {error}") from error

    async def _fetch(self, url: str) -> Findings:
        downloader = await asyncio.to_thread(self._new_downloader)
        try:
            download = await downloader.get(url)
            document = await read_document(
                download.data, content_type=download.content_type, url=download.url
            )
            return _findings(document, url, download.url)
        except NeedsBrowser as obstacle:
            if self._scraper is None or downloader.met_private_host:
                raise
            try:
                document = await self._scraper.scrape(url)
            except ToolError as error:
                raise ToolError(f"{obstacle} {self._scraper.name} failed too: {error}") from error
            return _findings(
                document, url, url, note=f"{obstacle} Read through {self._scraper.name} instead."
            )

    def _new_downloader(self) -> "Downloader":
        from agent.tools.reading.download import Downloader

        return Downloader(self._guard)


def _findings(document: Document, requested: str, final: str, note: str = "") -> Findings:
    fields = {"Title": document.title, "URL": final, "Date": document.date, "Note": note}
    header = "\n".join(f"{label}: {value}" for label, value in fields.items() if value)
    sources = tuple(document.source(url) for url in dict.fromkeys((final, requested)))
    return Findings(f"{header}\n\n{document.text}", sources)
