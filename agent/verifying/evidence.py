"""Chooses what the judge is shown of a claim's sources."""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import NamedTuple

from agent.claims.matching.cited_text import CitedText, Part
from agent.claims.matching.meaning import Nearness
from agent.claims.matching.search import Search
from agent.claims.matching.units import with_neighbours
from agent.history.checks import Claim, TurnEnd
from agent.history.log import Log
from agent.sources.works import Work, Works
from agent.text.passages import Span, without

ENOUGH = 2_400  # characters for one claim. A source that is no longer is shown whole
_MOST = 5_000  # with those that must be shown
_SENTENCES = 8  # by words
_PASSAGES = 2  # by meaning
_SMALL_TABLE = 1_500  # characters
_AROUND_TABLE = 20_000
_ROWS = re.compile(r"(?:^.*\|.*\|.*\n?)+", re.MULTILINE)
_CAPTION = r"^[*_# ]*(?i:table|tab\.|tabelle|tableau|tabla) ?[\dIVXA-Z].{0,400}"
_CAPTION_ABOVE, _CAPTION_BELOW = (
    re.compile(each, re.M) for each in (rf"{_CAPTION}(?=.*\s*\Z)", rf"\s*{_CAPTION}")
)


class Exhibit(NamedTuple):
    reference: int
    part: Part


class Evidence:
    """For one answer. It blocks."""

    def __init__(self, log: Log, end: TurnEnd, nearness: Nearness) -> None:
        self._log, self._end, self._nearness = log, end, nearness
        self._texts: dict[int, CitedText] = {}  # by the index of the reference

    def of(self, claim: Claim) -> list[Exhibit]:
        """The cited page first. None if its sources were not read, or only as images."""
        read = [at for at in claim.references if self._end.references[at].status == "read"]
        if claim.has_only_image:
            return []
        on_pages = [each for at in read for each in self._on_cited_pages(claim, at)]
        required = [*on_pages, *(each for at in read for each in self._checked(claim, at))]
        further = chain.from_iterable(zip_longest(*(self._further(claim, at) for at in read)))
        shown: list[Exhibit] = []
        for limit, some in ((_MOST, required), (ENOUGH * len(read), filter(None, further))):
            for each in some:
                wider = _added(shown, each)
                if not shown or sum(one.part.span.end - one.part.span.start for one in wider) <= limit:
                    shown = wider
        return shown

    def _on_cited_pages(self, claim: Claim, reference: int) -> Iterator[Exhibit]:
        if pages := [page for owner, page in claim.pages if owner == reference]:
            text = self._text(reference).on(pages)
            closest = [each.part._replace(span=each.span) for each in Search(claim.text, [text]).passage(())]
            for part in [*closest, *self._nearness.passages(claim.text, text)[:1]] or _openings(text):
                yield from _in_context(reference, part, text)

    def _checked(self, claim: Claim, reference: int) -> Iterator[Exhibit]:
        text = self._text(reference)
        if sum(end - start for start, end in (part.span for part in text.parts)) <= ENOUGH:
            yield from (Exhibit(reference, part) for part in text.parts)
            return
        for passage in (each for each in claim.passages if each.reference == reference):
            if result := self._log.result(passage.result_id):
                yield from _in_context(
                    reference, Part(result, result.text, Span(passage.start, passage.end)), text
                )
        for part in self._nearness.passages(claim.text, text)[:1]:
            yield from _in_context(reference, part, text)

    def _further(self, claim: Claim, reference: int) -> Iterator[Exhibit]:
        """If nothing is close, as when the answer translates its source, the source's opening."""
        text = self._text(reference)
        ranked = Search(claim.text, [text]).nearest(_SENTENCES)
        by_words = [each.part._replace(span=each.span) for each in ranked]
        for part in [*by_words, *self._nearness.passages(claim.text, text)[:_PASSAGES]] or _openings(text):
            yield from _in_context(reference, part, text)

    def _text(self, index: int) -> CitedText:
        if index not in self._texts:
            reference = self._end.references[index]
            results = tuple(filter(None, map(self._log.result, reference.result_ids)))
            assert reference.source
            work = Works(reversed(results)).at(reference.source.url)
            self._texts[index] = CitedText.of(Work(reference.source, results, work.addresses if work else ()))
        return self._texts[index]


def _openings(text: CitedText) -> list[Part]:
    return [
        part._replace(span=Span(part.span.start, min(part.span.end, part.span.start + ENOUGH)))
        for part in text.parts[:1]
    ]


def _in_context(reference: int, part: Part, cited: CitedText) -> Iterator[Exhibit]:
    """A sentence on each side tells who "she" is, and what "however" takes back. None of another source."""
    spans = _with_table(part.text, part.span) or [with_neighbours(part.text, part.span)]
    own = [each.span for each in cited.parts if each.result.id == part.result.id]
    for span in spans:
        yield from (
            Exhibit(reference, part._replace(span=each)) for each in without(span, without(span, own))
        )


def _with_table(text: str, rows: Span) -> list[Span]:
    """Rows mean nothing without the table's heading and caption. Empty if they are prose."""
    start = text.rfind("\n", 0, max(rows.start - _AROUND_TABLE, 0)) + 1
    tables = (Span(*each.span()) for each in _ROWS.finditer(text, start, rows.end + _AROUND_TABLE))
    if "|" not in rows.of(text) or not (
        table := next((each for each in tables if rows.start in range(*each)), None)
    ):
        return []
    heading = Span(table.start, text.find("\n", table.start, table.end) + 1 or table.end)
    below, above = (
        _CAPTION_BELOW.match(text, table.end),
        _CAPTION_ABOVE.search(text, max(table.start - 1_500, 0), table.start),
    )
    captions = [Span(*each.span()) for each in (above, below) if each]
    return [*([table, rows] if table.end - table.start <= _SMALL_TABLE else [heading, rows]), *captions]


def _added(shown: list[Exhibit], new: Exhibit) -> list[Exhibit]:
    """Stretches that touch become one, in the place of the first."""
    part = new.part
    touching = [
        each
        for each in shown
        if (each.reference, each.part.result.id) == (new.reference, part.result.id)
        and each.part.span.start <= part.span.end + 2
        and part.span.start <= each.part.span.end + 2
    ]
    starts, ends = zip(*(each.part.span for each in (new, *touching)), strict=True)
    at = shown.index(touching[0]) if touching else len(shown)
    joined = Exhibit(new.reference, part._replace(span=Span(min(starts), max(ends))))
    return [*shown[:at], joined, *(each for each in shown[at:] if each not in touching)]
