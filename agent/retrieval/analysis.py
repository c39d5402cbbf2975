"""Reads a document and makes it ready for an index. It runs in a child process, so every core can share."""

import zlib
from collections import Counter
from dataclasses import dataclass
from itertools import chain

from agent.history.sources import Source
from agent.reading.document import Document
from agent.text.passages import Span
from agent.text.terms import terms

PART = 80_000  # characters: a paper is one part, and a book several
OPENING = 2_500  # characters: about the title and the abstract
_MOST_REPEATS = 12  # BM25 hardly tells more from these, and each takes room


@dataclass(frozen=True, slots=True)
class Analysed:
    source: Source
    digest: str
    packed: bytes  # the text
    parts: list[tuple[str, str]]


def read_and_analyse(data: bytes, name: str) -> Analysed:
    from agent.reading.extract import extract

    return analyse(extract(data, name=name))


def analyse(document: Document) -> Analysed:
    from agent.embedding.vectors import digest

    text = document.text
    return Analysed(document.source(""), digest(text), zlib.compress(text.encode()), parts_of(text))


def part_span(number: int) -> Span:
    """Parts overlap a little, so that no word or phrase is lost between two."""
    return Span(number * PART, (number + 1) * PART + 500)


def parts_of(text: str) -> list[tuple[str, str]]:
    """The terms of each part's opening and body. Removing a text from the index needs the very same."""
    pieces = (part_span(number).of(text) for number in range(len(text) // PART + 1))
    return [(_listed(piece[:OPENING]), _listed(piece)) for piece in pieces]


def _listed(text: str) -> str:
    counts = Counter(terms(text))
    return " ".join(chain.from_iterable([term] * min(times, _MOST_REPEATS) for term, times in counts.items()))
