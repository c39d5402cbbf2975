"""Brings back what a policy left out of the request: any stored result, or any earlier words."""

import asyncio
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple, Protocol

from agent.embedding.vectors import EFFORT, Vectors
from agent.errors import ToolError
from agent.history.entries import Result
from agent.history.log import Log
from agent.history.messages import Json, ToolSchema
from agent.retrieval.hits import HITS, fused, nearest
from agent.retrieval.layout import StoredPassage, StoredText
from agent.retrieval.quoting import Quoting
from agent.retrieval.retriever import Retriever
from agent.retrieval.selection import PART_PROPERTIES, Selection
from agent.sources.origin import RECALL, describe
from agent.sources.places import SEARCH_DOCS, Places, quotes_others
from agent.text.passages import Span, passage_at
from agent.tools.base import Findings, Traits, quoted

Address = tuple[str, int]  # a worker's name or else "", and the position of an entry in that log
_NEWEST = 40  # texts whose missing vectors a search sees to


class PassageIndex(Protocol):
    async def search(self, query: str, among: Collection[Address], most: int) -> list[tuple[Address, int]]:
        """The best passages of those entries, each with its start."""


class _Piece(NamedTuple):
    span: Span  # of its entry's text
    stored: StoredText


class Recall:
    schema = ToolSchema(
        RECALL,
        "Search earlier results and messages, or read more of one",
        {
            "type": "object",
            "properties": {
                "query": {"type": "string"},
                "id": {"type": "string", "description": "A result, like r3"},
                **PART_PROPERTIES,
            },
        },
    )
    traits = Traits(
        "A long result may come as an excerpt, and shrink to a receipt. Neither shows that the source "
        "lacks something: recall has it all, so fetch no page twice.",
        is_safe_to_repeat=True,
    )

    def __init__(self, retriever: Retriever, index: PassageIndex) -> None:
        self._retriever = retriever
        self._index = index

    @property
    def _log(self) -> Log:
        return self._retriever.conversation.log

    async def run(self, arguments: Json) -> Findings:
        selection = Selection.of(arguments)
        result_id = (arguments.get("id") or "").strip().lower()
        if result_id and (result := self._result(result_id)).images:
            return Findings(result.text, is_evidence=False, images=result.images)
        found = quoted(await self._find(result_id, selection), is_whole=selection.is_whole)
        return replace(found, is_evidence=False)

    async def _find(self, result_id: str, selection: Selection) -> Quoting:
        stored: dict[Address, Result | StoredText]
        if result_id:
            result = self._result(result_id)
            if not (quotes_others(result) and selection.is_search):
                return await self._within(result, selection)
            stored = {address: each for address, each in self._results().items() if each.id == result_id}
        elif selection.query:
            stored = {**dict(self._said()), **self._results()}
        else:
            raise ToolError("Give a query to search for, or the id of a result to read.")
        hits, vectors = (
            await self._index.search(selection.query, stored, HITS),
            await self._retriever.vectors(),
        )
        found = await asyncio.to_thread(self._search, selection.query, stored, hits, vectors)
        where = f"in {result_id}" if result_id else "stored in this conversation"
        return found if found.text else Quoting(f"Nothing {where} matches. Try other words.")

    async def _within(self, result: Result, selection: Selection) -> Quoting:
        if quotes_others(result):  # its sections, pages and offsets are those of its documents
            if selection.section or selection.pages or selection.offset:
                files = ", ".join(source.url for source in result.sources[:5] if source.read)
                raise ToolError(
                    f"{result.id} only quotes {files}. Ask {SEARCH_DOCS} for that part of a file."
                )
            text = f"{result.text}\n[End.]\n{SEARCH_DOCS} reads more of a file."
            return Quoting(text, result.quotes or (), result.pages)
        stored = (await asyncio.to_thread(self._pieces, result))[0].stored
        if not selection.is_search:
            return await asyncio.to_thread(self._retriever.read, stored, selection)
        found = await asyncio.to_thread(
            self._retriever.search, stored, selection.query, await self._retriever.vectors()
        )
        nothing = f"Nothing in {result.id} matches. Try other words, or offset 0 to read it."
        return found if found.text else Quoting(nothing)

    def _search(
        self,
        query: str,
        stored: dict[Address, Result | StoredText],
        hits: list[tuple[Address, int]],
        vectors: Vectors | None,
    ) -> Quoting:
        pieces = {address: self._pieces(stored[address]) for address in (stored if vectors else dict(hits))}
        by_words = [_passage(pieces[address], start) for address, start in hits]
        closeness: dict[StoredText, dict[int, float]] = {}
        if vectors:
            texts, effort = [piece.stored for each in pieces.values() for piece in each], EFFORT // 2
            for likely in dict.fromkeys([*(each.stored for each in by_words), *texts[::-1][:_NEWEST]]):
                if not vectors.is_learned(likely.digest):
                    first = [each.span for each in by_words if each.stored is likely]
                    effort = vectors.learn(likely.text, effort, first) if effort > 0 else 0
                    vectors.learn_later(likely.text)
            closeness = dict(
                zip(texts, vectors.closeness(query, (each.digest for each in texts)), strict=True)
            )
        said = {each for each in stored.values() if isinstance(each, StoredText)}
        return self._retriever.lay_out(*_ranked(query, by_words, closeness, said), query)[0]

    def _pieces(self, stored: Result | StoredText) -> list[_Piece]:
        if isinstance(stored, StoredText):
            return [_Piece(Span(0, len(stored.text)), stored)]
        text, longest = stored.text, min(self._retriever.conversation.limits.recall // 8, 40)
        about = "" if quotes_others(stored) else describe(stored, longest)
        return [
            _Piece(each.span, StoredText(each.name, about, each.span.of(text), each.offset, each.pages))
            for each in Places(stored).pieces
        ]

    def _said(self) -> Iterator[tuple[Address, StoredText]]:
        for turn in self._log.turns:
            if turn.steering != "drop" and turn is not self._log.open_turn:
                user, model = f"turn {turn.number}, the user", f"turn {turn.number}, you"
                yield ("", turn.position), StoredText(user, "", turn.question.text)
                for position, interjection in turn.interjections:
                    if interjection.speaker == "user":
                        yield ("", position), StoredText(user, "", interjection.text)
                for step in turn.steps:
                    if step.reply.message.text:
                        yield ("", step.position), StoredText(model, "", step.reply.message.text)

    def _results(self) -> dict[Address, Result]:
        turns = self._log.turns
        return {
            (each.result.id.rpartition(".")[0], each.position): each.result
            for each in self._log.evidence
            if "drop" not in (each.steering, turns[each.turn - 1].steering)
            and each.result.call.name != RECALL
        }

    def _result(self, result_id: str) -> Result:
        available = {result.id: result for result in self._results().values()}
        if result_id in available:
            return available[result_id]
        if (result := self._log.result(result_id)) and result.call.name != RECALL:
            raise ToolError(f"The user removed {result_id}.")
        latest = ", ".join(list(available)[-10:]) or "none"
        raise ToolError(f"There is no source {result_id[:40]!r}. The latest ids: {latest}. Or leave out id.")


def _ranked(
    query: str,
    by_words: list[StoredPassage],
    closeness: dict[StoredText, dict[int, float]],
    said: set[StoredText],
) -> tuple[list[StoredPassage], bool]:
    """A query often echoes what was said, and so close a match must not shut the sources out."""
    by_meaning = [StoredPassage(each, passage_at(each.text, start)) for each, start in nearest(closeness)]
    ranked, is_weak = fused(query, by_words, by_meaning, closeness)
    if ranked and ranked[0].stored in said:
        read, is_read_weak = fused(
            query,
            [each for each in by_words if each.stored not in said],
            [each for each in by_meaning if each.stored not in said],
            closeness,
        )
        if not is_read_weak:
            ranked = list(dict.fromkeys([*ranked, *read]))
    return ranked, is_weak


def _passage(pieces: list[_Piece], start: int) -> StoredPassage:
    """The index counts in an entry's text, in which a passage may begin with the heading of its piece."""
    span, stored = next((each for each in pieces if each.span.end > start), pieces[-1])
    return StoredPassage(stored, passage_at(stored.text, max(start - span.start, 0)))
