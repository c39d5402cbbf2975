"""Searches and reads the user's own documents. It sees only their index, never the disk."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from agent.embedding.vectors import DOCUMENTS
from agent.errors import ToolError
from agent.history.messages import Json, ToolSchema
from agent.history.sources import Source
from agent.retrieval import across
from agent.retrieval.across import Documents, stored_text
from agent.retrieval.exact import holders
from agent.retrieval.layout import StoredPassage, StoredText
from agent.retrieval.listing import about, by_record, describe_document
from agent.retrieval.quoting import Quoting, joined
from agent.retrieval.retriever import Retriever
from agent.retrieval.selection import PART_PROPERTIES, Selection
from agent.sources.places import SEARCH_DOCS
from agent.text.file_names import comparable
from agent.text.passages import Span, passages
from agent.text.ranking import best_first
from agent.tools.base import Findings, Traits, quoted

_LISTED = 60
_ROOM = 1.4  # times a recall's, since the right document must be found as well as its passage
Catalogue = Mapping[str, Source]


class SearchDocs:
    schema = ToolSchema(
        SEARCH_DOCS,
        "Search documents by subject, author or year, or read one. With no arguments, list them",
        {
            "type": "object",
            "properties": {
                "query": {"type": "string"},
                "exact": {"type": "boolean", "description": "List all that have these very words"},
                "file": {"type": "string", "description": "One document"},
                **PART_PROPERTIES,
            },
        },
    )

    def __init__(self, retriever: Retriever, documents: Documents) -> None:
        self._retriever = retriever
        self._documents = documents

    @property
    def traits(self) -> Traits:
        advice = "Call search_docs first for anything the user's documents may cover."
        if overview := self._documents.overview:
            advice += f" They are: {overview}."
        return Traits(
            advice,
            "your documents",
            is_safe_to_repeat=True,
            gives_links=True,
            warning=self._documents.unsearched,
        )

    async def run(self, arguments: Json) -> Findings:
        selection, asked = Selection.of(arguments), (arguments.get("file") or "").strip()
        catalogue, query, start = (
            await self._documents.catalogue(),
            selection.query,
            max(selection.offset or 0, 0),
        )
        name, notes = self._named(asked, catalogue), [self._documents.shortfall]
        if arguments.get("exact") and query:
            text, sources = await self._exact(query, {name: catalogue[name]} if name else catalogue, start)
        elif name:
            return await self._within(catalogue, catalogue[name], selection)
        elif asked and not query:
            raise ToolError(
                " ".join([f"There is no document {asked[:200]!r}.", _contents(catalogue), *notes]).strip()
            )
        elif not query:
            text, sources = Quoting(_listing(list(catalogue.values()), start) or _contents(catalogue)), []
        elif not asked and len(works := by_record(query, catalogue.values())) > 1:
            text, sources = (
                Quoting(f"{len(works)} documents have that author or year:\n{_listing(works, start)}"),
                [],
            )
        else:
            text, sources = await self._across(query, catalogue)
        if asked and not name:  # small models invent a name, and then keep trying it
            notes.append(f"There is no document {asked[:200]!r}, so all were searched.")
        return quoted(joined("\n\n", [*notes, text, "" if name else self._documents.unsearched]), sources)

    async def original(self, asked: str) -> tuple[Source, bytes] | None:
        catalogue = await self._documents.catalogue()
        name = self._named(asked, catalogue)
        return (catalogue[name], await self._documents.original(name)) if name else None

    def _named(self, asked: str, catalogue: Catalogue) -> str | None:
        name = _resolve(asked, catalogue)
        if asked and not name and (other := _resolve(asked, unreadable := self._documents.unreadable)):
            raise ToolError(f"{other} is among the user's files, but cannot be read. {unreadable[other]}")
        return name

    async def _within(self, catalogue: Catalogue, source: Source, selection: Selection) -> Findings:
        stored, retriever = await stored_text(self._documents, source), self._retriever
        if not selection.is_search or source.behind is not None or source.scanned_pages == source.pages > 0:
            text = await asyncio.to_thread(retriever.read, stored, selection)
        else:
            vectors = await retriever.vectors(DOCUMENTS)
            text = await asyncio.to_thread(retriever.search, stored, selection.query, vectors, is_new=True)
        if not text.text:
            return quoted(
                Quoting(f"Nothing in {source.url} matches. Try other words, or offset 0 to read it.")
            )
        return replace(
            quoted(*await self._with_sources_behind(text, [source], catalogue)),
            is_wanted_whole=selection.is_whole,
        )

    async def _across(self, query: str, catalogue: Catalogue) -> tuple[Quoting, list[Source]]:
        ranked, is_weak = await across.search(
            self._documents, catalogue, query, await self._retriever.vectors(DOCUMENTS)
        )
        room = int(self._retriever.conversation.limits.recall * _ROOM)
        text, used = await asyncio.to_thread(self._retriever.lay_out, ranked, is_weak, query, room)
        if not text.text:
            return Quoting("No passage matches. Try other words." if catalogue else _contents(catalogue)), []
        return await self._with_sources_behind(text, [catalogue[each.name] for each in used], catalogue)

    async def _with_sources_behind(
        self, text: Quoting, sources: list[Source], catalogue: Catalogue
    ) -> tuple[Quoting, list[Source]]:
        """A kept answer comes with what its own sources say, against which a claim from it is checked."""
        ranked: list[tuple[int, StoredPassage]] = []
        for answer in sources:
            said = "\n".join(
                text.text[each.start : each.end] for each in text.quotes if each.name == answer.url
            )
            for name in filter(catalogue.__contains__, answer.behind or ()):
                stored = await stored_text(self._documents, catalogue[name])
                best = await asyncio.to_thread(best_first, stored.text, list(passages(stored.text)), said)
                ranked += [(rank, StoredPassage(stored, span)) for rank, span in enumerate(best[:4])]
        shown = {(each.name, each.offset) for each in text.quotes}
        new = [
            each
            for _, each in sorted(ranked, key=lambda pair: pair[0])
            if (each.stored.name, each.span.start) not in shown
        ]
        more, used = (
            await asyncio.to_thread(self._retriever.lay_out, new, False, "") if new else (Quoting(), [])
        )
        return joined("\n\n", [text, more]), list(
            dict.fromkeys([*sources, *(catalogue[each.name] for each in used)])
        )

    async def _exact(self, words: str, catalogue: Catalogue, start: int) -> tuple[Quoting, list[Source]]:
        found, is_together = await holders(self._documents, catalogue, words)
        shown, how = (
            found[start : start + _LISTED],
            "" if is_together or not found else ", though not side by side",
        )
        head = f"{len(found)} of {len(catalogue)} documents have {words[:100]!r}{how}."
        if found[start + _LISTED :]:
            head += f" For more, give offset {start + _LISTED}."
        elif not (self._documents.shortfall or start):
            head += " This list is complete."
        if plain := sum(each.lacks_capitals for each in found):
            head += f" In {plain} of them it is never in capitals, and may mean another word."
        if bare := sum(each.version == "abstract" for each in catalogue.values()):
            head += f" Of {bare} documents, only the title and the abstract could be searched."
        blocks = []
        for source, times, span, line, page, lacks_capitals in shown:
            often = f"{times} times" if times > 1 else "once"
            described = ", ".join(
                filter(None, [often, "not in capitals" if lacks_capitals else "", about(source)])
            )
            stored = StoredText(source.url, described, line, span.start, ((0, page),) if page else ())
            blocks.append(stored.block(Span(0, len(line)), is_first=True))
        return joined("\n", [head, *blocks]), [each.source for each in shown]


def _resolve(asked: str, names: Collection[str]) -> str | None:
    """Models drop folders, and change letter case and the encoding of accents."""
    if not asked or asked in names:
        return asked or None
    ending = _comparable(asked.removeprefix("./"))
    alike = [name for name in names if _comparable(name).endswith(ending)]
    if len(alike) > 1:
        raise ToolError(f"Several documents have that name: {', '.join(alike[:8])}.")
    return alike[0] if alike else None


def _comparable(path: str) -> str:
    return "/" + comparable(path).casefold()


def _contents(catalogue: Catalogue) -> str:
    if not (names := list(catalogue)):
        return "There are no readable documents."
    return f"Documents ({len(names)}): {', '.join(names[:8])}{', …' if names[8:] else ''}"


def _listing(sources: Sequence[Source], start: int) -> str:
    lines = [describe_document(each) for each in sources[start : start + _LISTED]]
    if start + _LISTED < len(sources):
        lines.append(f"For more of the {len(sources)}, give offset {start + _LISTED}.")
    return "\n".join(lines)
