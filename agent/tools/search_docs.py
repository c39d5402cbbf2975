"""Searches and reads the user's own documents. It sees only their index, never the disk."""

import asyncio
from typing import Protocol

from agent.embedding.vectors import Vectors
from agent.errors import ToolError
from agent.history.messages import Json, ToolSchema
from agent.history.sources import Source
from agent.retrieval.hits import HITS, fused, nearest
from agent.retrieval.layout import StoredPassage, StoredText
from agent.retrieval.quoting import Quoting, joined
from agent.retrieval.retriever import Retriever
from agent.retrieval.selection import PART_PROPERTIES, Selection
from agent.sources.places import SEARCH_DOCS
from agent.text.file_names import comparable
from agent.text.passages import last_break, page_starts, passage_at
from agent.tools.base import Findings, Traits, quoted

_LISTED = 60
_TITLE = 110  # characters


class Documents(Protocol):
    """Documents are named by their paths within their folders."""

    @property
    def overview(self) -> str:
        """Which there are, in a few words."""

    @property
    def shortfall(self) -> str:
        """What a search would miss because indexing has not finished, if anything."""

    async def catalogue(self) -> dict[str, Source]: ...

    async def read(self, name: str) -> str: ...

    async def original(self, name: str) -> bytes: ...

    async def search(self, query: str, most: int) -> list[tuple[str, int]]:
        """The passages with the best words, each as (name, start offset)."""

    async def closeness(self, query: str) -> dict[str, dict[int, float]]:
        """By name and start offset, for the passages that have a vector so far."""

    async def vectors(self, name: str) -> Vectors | None: ...


class SearchDocs:
    schema = ToolSchema(
        SEARCH_DOCS,
        "Search the user's own documents, or read one. With no arguments, list them.",
        {
            "type": "object",
            "properties": {
                "query": {"type": "string"},
                "file": {"type": "string", "description": "One document's path"},
                **PART_PROPERTIES,
            },
        },
    )

    def __init__(self, retriever: Retriever, documents: Documents) -> None:
        self._retriever = retriever
        self._documents = documents

    @property
    def traits(self) -> Traits:
        advice = "Call search_docs first for anything that the user's own documents may cover."
        if overview := self._documents.overview:
            advice += f" They are: {overview}."
        return Traits(advice, "your documents", is_safe_to_repeat=True, gives_links=True)

    async def run(self, arguments: Json) -> Findings:
        selection, asked = Selection.of(arguments), (arguments.get("file") or "").strip()
        notes, catalogue = [self._documents.shortfall], await self._documents.catalogue()
        if name := _resolve(asked, catalogue):
            return await self._within(catalogue[name], selection)
        if asked and not selection.query:
            raise ToolError(
                " ".join([f"There is no document {asked[:200]!r}.", _contents(catalogue), *notes]).strip()
            )
        if asked:  # small models invent a name, and then keep trying it
            notes.append(f"There is no document {asked[:200]!r}, so all were searched.")
        if not selection.query:
            return quoted(joined("\n\n", [*notes, _listing(catalogue, max(selection.offset or 0, 0))]))
        text, used = await self._across(selection.query, catalogue)
        text = text if text.text else Quoting(f"No passage matches. Try other words. {_contents(catalogue)}")
        return quoted(joined("\n\n", [*notes, text]), (catalogue[each.name] for each in used))

    async def original(self, asked: str) -> tuple[Source, bytes] | None:
        catalogue = await self._documents.catalogue()
        name = _resolve(asked, catalogue)
        return (catalogue[name], await self._documents.original(name)) if name else None

    async def _within(self, source: Source, selection: Selection) -> Findings:
        stored = await self._shelve(source)
        if not selection.is_search:
            text = await asyncio.to_thread(self._retriever.read, stored, selection)
            return quoted(text, [source], is_whole=selection.is_whole)
        vectors = await self._documents.vectors(source.url)
        found = await asyncio.to_thread(self._retriever.search, stored, selection.query, vectors, is_new=True)
        if not found.text:
            return quoted(
                Quoting(f"Nothing in {source.url} matches. Try other words, or offset 0 to read it.")
            )
        return quoted(found, [source])

    async def _across(self, query: str, catalogue: dict[str, Source]) -> tuple[Quoting, list[StoredText]]:
        hits, closeness = await self._documents.search(query, HITS), await self._documents.closeness(query)
        close = await asyncio.to_thread(nearest, closeness)
        # A document may have been indexed since the catalogue was read.
        shelves = {
            name: await self._shelve(catalogue[name]) for name in dict(hits + close) if name in catalogue
        }

        def passages(starts: list[tuple[str, int]]) -> list[StoredPassage]:
            known = ((shelves[name], start) for name, start in starts if name in shelves)
            return [StoredPassage(stored, passage_at(stored.text, start)) for stored, start in known]

        def lay_out() -> tuple[Quoting, list[StoredText]]:
            cosines = {stored: closeness.get(name, {}) for name, stored in shelves.items()}
            return self._retriever.lay_out(*fused(query, passages(hits), passages(close), cosines), query)

        return await asyncio.to_thread(lay_out)

    async def _shelve(self, source: Source) -> StoredText:
        text = await self._documents.read(source.url)
        return StoredText(source.url, _title(source), text, 0, page_starts(text))


def describe_document(source: Source) -> str:
    facts = filter(None, [_title(source), source.record.year, source.pages and f"{source.pages} pages"])
    return f"{source.url} ({', '.join(map(str, facts))})".removesuffix(" ()")


def _title(source: Source) -> str:
    title = "" if source.url.endswith(source.title) else " ".join(source.title.split())
    return title if len(title) <= _TITLE else f"{title[: last_break(title, _TITLE // 2, _TITLE)].rstrip()}…"


def _resolve(asked: str, catalogue: dict[str, Source]) -> str | None:
    """Models drop folders, and change letter case and the encoding of accents."""
    if not asked or asked in catalogue:
        return asked or None
    ending = _comparable(asked.removeprefix("./"))
    alike = [name for name in catalogue if _comparable(name).endswith(ending)]
    if len(alike) > 1:
        raise ToolError(f"Several documents have that name: {', '.join(alike[:8])}.")
    return alike[0] if alike else None


def _comparable(path: str) -> str:
    return "/" + comparable(path).casefold()


def _contents(catalogue: dict[str, Source]) -> str:
    if not (names := list(catalogue)):
        return "There are no readable documents."
    return f"Documents ({len(names)}): {', '.join(names[:8])}{', …' * (len(names) > 8)}"


def _listing(catalogue: dict[str, Source], start: int) -> str:
    lines = [describe_document(each) for each in list(catalogue.values())[start : start + _LISTED]]
    if start + _LISTED < len(catalogue):
        lines.append(f"For more of the {len(catalogue)}, give offset {start + _LISTED}.")
    return "\n".join(lines) or _contents(catalogue)
