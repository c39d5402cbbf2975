"""From a paper's identifier to its text: the best open copy, or the next, or at least the abstract."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from agent.catalogues import arxiv, europepmc
from agent.catalogues.identifiers import Identifier, identifier_named, identifiers_of
from agent.catalogues.lookup import Answer, Catalogues
from agent.catalogues.paper import Copy, Paper
from agent.catalogues.titles import is_about
from agent.errors import ToolError
from agent.history.records import Record, merged
from agent.history.sources import Version
from agent.reading.document import Document
from agent.reading.reader import read_document
from agent.sources.cautions import notices
from agent.text.outline import Outline
from agent.text.passages import passages
from agent.tools.fetch.pages import Page, Pages

_BEST_FIRST: tuple[Version, ...] = ("published", "accepted", "", "preprint")
_MOST_COPIES = 6
_SECONDS_FOR_COPIES = 60  # after which no other is begun
_SECONDS_FOR_ARXIV = 3  # its API is often slow, and its PDF can be had without it
_ALWAYS_WALLED = re.compile(r"https?://(www|pmc|pubmed)\.ncbi\.nlm\.nih\.gov/")
_WHOLE_PAPER = 6_000  # characters, without the references
_DISCUSSION = re.compile(r"^#+ [\d. ]*(general |results and )?discussion\b", re.I | re.M)


class OpenCopy:
    """Good for one paper."""

    def __init__(self, identifier: Identifier, catalogues: Catalogues, pages: Pages) -> None:
        self._identifier, self._catalogues, self._pages = identifier, catalogues, pages
        self._tried: set[str] = set()
        self._failures: list[str] = []
        self._parts: list[Page] = []  # those that may hold only the abstract

    async def instead_of(self, url: str, outcome: Page | ToolError) -> Page:
        """For a copy that was asked for by its address, and failed or was only a part."""
        self._tried.add(url)
        self._set_aside(url, outcome)
        return await self.read()

    async def read(self) -> Page:
        answer = await self._look_up()
        if answer.is_unregistered and not self._tried:
            raise ToolError("No such DOI is registered. Search for the paper by its title.")
        paper = answer.paper or Paper(Record())
        page = await self._whole(paper) or self._part(paper)
        if page is None:
            others = [f"{each.url} is not that paper." for each in self._parts]
            raise ToolError(" ".join((*_about(paper), *self._failures, *others, *answer.setbacks)))
        notes = (*page.notes, *self._failures, *_unasked(answer))
        record = merged(paper.record, page.document.record)
        document = replace(page.document, title=record.title or page.document.title, record=record)
        return replace(page, document=document, notes=notes)

    async def _look_up(self) -> Answer:
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_FOR_ARXIV if self._identifier.scheme == "arxiv" else None):
                return await self._catalogues.look_up(self._identifier)
        return Answer(None)

    async def _whole(self, paper: Paper) -> Page | None:
        waiting, deadline = self._copies(paper), time.monotonic() + _SECONDS_FOR_COPIES
        while waiting and time.monotonic() < deadline:
            if (copy := waiting.pop(0)).url in self._tried:
                continue
            self._tried.add(copy.url)
            try:
                page = await self._read(copy, paper.record.pmcid or self._identifier.value)
            except ToolError as error:
                self._set_aside(copy.url, error)
                continue
            if await asyncio.to_thread(is_whole, page.document, paper.abstract):
                return page
            self._set_aside(copy.url, page)
            if page.document.paper_url and not page.document.is_partial:
                waiting.insert(0, Copy(page.document.paper_url, copy.version))
        return None

    def _copies(self, paper: Paper) -> list[Copy]:
        """The publisher's own page comes last: the user's network may have access where others have none."""
        scheme, value = self._identifier
        pmcid = value if scheme == "pmcid" else paper.record.pmcid
        is_listed = not pmcid or europepmc.copies(pmcid)[1].url in (each.url for each in paper.copies)
        named = [*(() if is_listed else europepmc.copies(pmcid)), *map(_direct, paper.copies)]
        named = [each for each in named if not _ALWAYS_WALLED.match(each.url)]
        named.sort(key=lambda each: _BEST_FIRST.index(each.version))
        asked = [arxiv.copy(value)] if scheme == "arxiv" else []
        linked = [Copy(page.document.paper_url) for page in self._parts if not page.document.is_partial]
        own = next(iter(identifiers_of(paper.record)), self._identifier)
        last = [] if self._tried else [Copy(own.url, "published" if own.scheme == "doi" else "")]
        return [*asked, *(each for each in linked if each.url), *named[:_MOST_COPIES], *last]

    async def _read(self, copy: Copy, pmcid: str) -> Page:
        if copy.is_jats:
            page = Page(await read_document(await europepmc.full_text(pmcid), name="paper.nxml"), copy.url)
        else:
            page = await self._pages.read(copy.url)
        return replace(page, url=copy.shown_at or page.url, version=copy.version)

    def _set_aside(self, url: str, outcome: Page | ToolError) -> None:
        if isinstance(outcome, Page):
            self._parts.append(outcome)
        else:
            self._failures.append(f"The copy at {urlsplit(url).hostname} failed: {outcome}")

    def _part(self, paper: Paper) -> Page | None:
        """The short page of what has no abstract, such as a letter or a data set, may be all there is."""
        own = [
            each for each in self._parts if is_about(paper.record, each.document.title, each.document.text)
        ]
        page = max(own, key=lambda each: len(each.document.text), default=None)
        is_paper = paper.record.type != "dataset" and bool(paper.abstract)
        if page and not (is_paper or page.document.is_partial or page.document.paper_url):
            return page
        if page and len(page.document.text) > len(paper.abstract):
            return replace(page, version="abstract")
        if paper.abstract:
            url = next(iter(identifiers_of(paper.record)), self._identifier).url
            return Page(Document("", f"## Abstract\n\n{paper.abstract}"), url, version="abstract")
        return None


def is_whole(document: Document, abstract: str = "") -> bool:
    """A paper's own page may hold all of it, or only the abstract and the references."""
    text = document.text
    if document.is_partial:
        return False
    if document.pages or document.has_body or len(text) > 20 * _WHOLE_PAPER:
        return True
    outline = Outline(text)
    prose = sum(span.end - span.start for span in passages(text) if not outline.is_padding(span))
    is_much_more = not document.paper_url and 0 < 3 * len(abstract) < prose
    return (
        prose > _WHOLE_PAPER or is_much_more or (prose > 2 * len(abstract) and bool(_DISCUSSION.search(text)))
    )


def _direct(copy: Copy) -> Copy:
    named = identifier_named(copy.url)
    return arxiv.copy(named.value) if named and named.scheme == "arxiv" else copy


def _about(paper: Paper) -> list[str]:
    title, warning = paper.record.title, notices(paper.record)
    return (
        [f"No text or abstract of “{title}” could be read.", *([f"{warning}."] if warning else [])]
        if title
        else []
    )


def _unasked(answer: Answer) -> list[str]:
    return [f"A notice about it may have been missed, since {each}" for each in answer.setbacks[:1]]
