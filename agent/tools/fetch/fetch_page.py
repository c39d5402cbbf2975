"""`fetch_page`: the text at a URL."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace

from agent.catalogues.identifiers import Identifier, identifier_in, identifier_named, identifiers_of
from agent.catalogues.lookup import Catalogues
from agent.errors import ToolError
from agent.history.messages import Json, ToolSchema
from agent.history.sources import Version
from agent.sources.cautions import notices
from agent.text.addresses import is_web
from agent.tools.base import Findings, Traits, whole
from agent.tools.fetch.addresses import AddressGuard
from agent.tools.fetch.open_copy import OpenCopy, is_whole
from agent.tools.fetch.pages import Page, Pages, Scraper

Permit = Callable[[str], Awaitable[str]]  # gives the address to fetch in its place, or raises NotRun
_MOST_AUTHORS = 6
_LACKS_SCHEME = re.compile(r"([\w-]+(\.[\w-]+)+|localhost)(:\d+)?([/?#]|$)")
_VERSIONS: dict[Version, str] = {
    "published": "as published",
    "accepted": "the authors' accepted manuscript, which may differ from the published paper",
    "preprint": "a preprint, before peer review",
    "abstract": "ABSTRACT ONLY. No full text could be read; say so where you cite it",
}


class FetchPage:
    schema = ToolSchema(
        "fetch_page",
        "Read a URL, or a paper by DOI or PMID",
        {
            "type": "object",
            "properties": {
                "url": {"type": "string"},
                "query": {"type": "string", "description": "Always say what to look for"},
                "full": {"type": "boolean", "description": "All, not an excerpt"},
            },
            "required": ["url"],
        },
    )
    traits = Traits(
        reach="any page that you name",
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
        catalogues: Catalogues | None = None,
        may_look_up: Callable[[Identifier], bool] = lambda identifier: True,
    ) -> None:
        self._pages, self._permit = Pages(AddressGuard(allowed_hosts), scraper), permit
        self._catalogues, self._may_look_up = catalogues or Catalogues(), may_look_up

    async def run(self, arguments: Json) -> Findings:
        if (url := address_of(arguments["url"])) is None:
            raise ToolError("Only http and https URLs can be fetched, and papers by their identifiers.")
        if self._permit:
            url = await self._permit(url)
        try:
            page = await self._read(url)
        except ToolError as error:
            raise ToolError(f"Could not read {url}: {error}") from error
        return replace(_findings(page, url), is_wanted_whole=bool(arguments.get("full")))

    async def _read(self, url: str) -> Page:
        """An identifier leads to the best copy. The address of one copy leads to others only if it must."""
        if copy := self._open_copy(identifier_named(url)):
            return await copy.read()
        within = identifier_in(url)
        try:
            page = await self._pages.read(url)
        except ToolError as error:
            if copy := self._open_copy(within):
                return await copy.instead_of(url, error)
            raise
        document = page.document
        stated = next(iter(identifiers_of(document.record)), None)
        is_suspect = within or document.is_partial
        if stated and (is_suspect or document.paper_url) and not await asyncio.to_thread(is_whole, document):
            if is_suspect and (copy := self._open_copy(stated)):
                return await copy.instead_of(url, page)
            if document.is_partial or document.paper_url:  # whose note tells the model where the rest is
                return replace(page, version="abstract")
        return replace(page, version="preprint") if within and within.scheme == "arxiv" else page

    def _open_copy(self, identifier: Identifier | None) -> OpenCopy | None:
        is_allowed = identifier and self._may_look_up(identifier)
        return OpenCopy(identifier, self._catalogues, self._pages) if identifier and is_allowed else None


def address_of(written: str) -> str | None:
    if is_web(url := written.strip().removeprefix("<").removesuffix(">")):
        return url
    if named := identifier_named(written):
        return named.url
    return f"https://{url}" if _LACKS_SCHEME.match(url) else None


def _findings(page: Page, requested: str) -> Findings:
    document, record = page.document, page.document.record
    others = ["et al."] if record.authors[_MOST_AUTHORS:] else []
    warning = notices(record) and f"{notices(record)}. Say so wherever you rely on this work."
    fields = {
        "Title": document.title,
        "URL": page.url,
        "Authors": "; ".join([*map(str, record.authors[:_MOST_AUTHORS]), *others]),
        "Date": document.date or record.year,
        "In": record.container if record.doi else "",
        "DOI": record.doi,
        "Version": _VERSIONS.get(page.version),
        "Note": " ".join(filter(None, (warning, *page.notes))),
    }
    findings = whole(document, fields, dict.fromkeys((page.url, requested)))
    sources = tuple(replace(source, version=page.version) for source in findings.sources)
    return replace(findings, sources=sources, file=page.file)
