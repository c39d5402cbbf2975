"""Where each part of a result stands in its source.

An offset always counts the characters of the source's whole text, and a page is its place in the PDF. A
fetched page is its own source. `search_docs` and `recall` quote others, each piece under a heading.
"""

from bisect import bisect_right
from typing import NamedTuple

from agent.history.entries import PageStarts, Quote, Result
from agent.history.sources import Source
from agent.sources.origin import RECALL, page
from agent.text.passages import Pages, Span

SEARCH_DOCS = "search_docs"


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
    pages: PageStarts  # by offsets within it
    source: Source | None

    @property
    def in_source(self) -> Span:
        return Span(self.offset, self.offset + self.span.end - self.span.start)


def quotes_others(result: Result) -> bool:
    return result.quotes is not None


def way_to_more(result: Result) -> str:
    return {RECALL: "", SEARCH_DOCS: f"{SEARCH_DOCS} has the rest"}.get(
        result.call.name, f"{RECALL} has the rest"
    )


class Places:
    def __init__(self, result: Result) -> None:
        self._result = result
        sources = {source.url: source for source in result.sources}
        quoted = [_piece(result, quote, sources.get(quote.name)) for quote in result.quotes or ()]
        self.pieces = quoted or [Piece(Span(0, len(result.text)), result.id, 0, result.pages, page(result))]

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
        return Pages(piece.pages, piece.span.end - piece.span.start)


def _piece(result: Result, quote: Quote, source: Source | None) -> Piece:
    pages = tuple((at - quote.start, number) for at, number in result.pages if quote.start <= at < quote.end)
    return Piece(Span(quote.start, quote.end), quote.name, quote.offset, pages, source)
