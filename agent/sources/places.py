"""Where each part of a result stands in its source.

An offset always counts the characters of the source's whole text, and a page is its place in the PDF. A
fetched page is its own source. `search_docs` and `recall` quote others, each piece under a heading.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from agent.history.entries import Result
from agent.history.sources import Source
from agent.sources.origin import RECALL, page
from agent.text.passages import Pages, Span

SEARCH_DOCS = "search_docs"
_MARK = re.compile(
    r"^\[(?:(?P<name>.{1,1000}?)(?:, pages? (?P<page>\d{1,6})(?:-\d+)?)?, offset (?P<offset>\d{1,10})"
    r"(?:: .*)?|End\.|Continues at offset .*|Sent before: .*)\]$\n?",
    re.MULTILINE,
)


class Place(NamedTuple):
    source: Source | None
    name: str  # what the model calls the source: a result's id, or a document's path
    offset: int
    page: int | None


class Piece(NamedTuple):
    """An unbroken stretch of one source."""

    span: Span  # in the result's text
    name: str
    offset: int  # of its start, in the source
    page: int | None  # on which it starts
    source: Source | None

    @property
    def in_source(self) -> Span:
        return Span(self.offset, self.offset + self.span.end - self.span.start)


def heading(name: str, pages: str, offset: int, about: str = "") -> str:
    """The line above a piece. `pages` is from `Pages.label`."""
    return f"[{name}{pages}, offset {offset}{': ' * bool(about)}{about}]"


def quotes_others(result: Result) -> bool:
    return result.call.name in (RECALL, SEARCH_DOCS)


def way_to_more(result: Result) -> str:
    return {RECALL: "", SEARCH_DOCS: f"{SEARCH_DOCS} has the rest"}.get(
        result.call.name, f"{RECALL} has the rest"
    )


class Places:
    def __init__(self, result: Result) -> None:
        self._result = result
        self._pages: dict[Piece, Pages] = {}
        quoted = list(_quoted(result)) if quotes_others(result) else []
        self.pieces = quoted or [Piece(Span(0, len(result.text)), result.id, 0, None, page(result))]

    def at(self, offset: int) -> Place:
        piece = self.piece_at(offset)
        within = max(offset - piece.span.start, 0)
        return Place(piece.source, piece.name, piece.offset + within, self.pages(piece).at(within))

    def label(self, span: Span) -> str:
        """Such as "@1234, page 3", after the source's name unless the result has no other."""
        piece, place = self.piece_at(span.start), self.at(span.start)
        pages = self.pages(piece).label(Span(span.start - piece.span.start, span.end - piece.span.start))
        is_alone = place.name == self._result.id or (place.source and place.source == page(self._result))
        return f"{'' if is_alone else f'{place.name} '}@{place.offset}{pages}"

    def piece_at(self, offset: int) -> Piece:
        return self.pieces[max(bisect_right(self.pieces, offset, key=lambda each: each.span.start) - 1, 0)]

    def pages(self, piece: Piece) -> Pages:
        """By offsets within the piece."""
        if piece not in self._pages:
            self._pages[piece] = Pages(piece.span.of(self._result.text), piece.page)
        return self._pages[piece]


def _quoted(result: Result) -> Iterator[Piece]:
    text, sources = result.text, {source.url: source for source in result.sources}
    marks = [
        mark
        for mark in _MARK.finditer(text)
        if not mark["name"] or mark["name"] in sources or result.call.name == RECALL
    ]
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=False):
        if name := mark["name"]:
            span = Span(mark.end(), mark.end() + len(text[mark.end() : end].rstrip()))
            yield Piece(span, name, int(mark["offset"]), int(mark["page"] or 0) or None, sources.get(name))
