"""The text of one cited work, ready to be searched a sentence at a time."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from agent.claims.answer.literals import LiteralSpan
from agent.claims.matching.exact import occurrences
from agent.claims.matching.units import cells, units, words_only
from agent.claims.matching.words import initials, keys
from agent.embedding.language import may_be_english
from agent.history.entries import Result
from agent.history.sources import Source
from agent.sources.origin import SQL_QUERY
from agent.sources.places import Places, quotes_others
from agent.sources.works import Work
from agent.text.numbers import decimal_mark
from agent.text.passages import Span, last_break

_MOST_INDEXED = 300_000  # characters; of a longer text, only the blocks with most of a claim's words
_BLOCK = 4_000
_BLOCKS = 8
_SAMPLE = 2_000
_MOST_OCCURRENCES = 200
_MEASUREMENT = re.compile(r"(?!(?:19|20)\d\d$)\W?\d[\d.,% ]*")  # a year may head a column
_BEFORE_HIT, _AFTER_HIT = 300, 900


class Part(NamedTuple):
    """A stretch of a result that comes from the work."""

    result: Result
    text: str  # the result's
    span: Span

    def on(self, page: int) -> Iterator["Part"]:
        starts = [*self.result.pages, (len(self.text), 0)]
        for (start, number), (end, _) in pairwise(starts):
            if number == page and start < self.span.end and self.span.start < end:
                yield self._replace(span=Span(max(start, self.span.start), min(end, self.span.end)))


@dataclass(eq=False)
class Sentence:
    """Or a row."""

    part: Part
    span: Span
    text: str  # its words only
    keys: frozenset[str]
    previous: "Sentence | None" = field(repr=False)
    following: "Sentence | None" = field(default=None, repr=False)
    heading: "Sentence | None" = field(default=None, repr=False)  # of a row: its table's first


class Sentences:
    def __init__(self, parts: list[Part]) -> None:
        self.holders: dict[str, list[Sentence]] = defaultdict(list)  # by a word's key
        self._parts = [(part, list(_sentences(part))) for part in parts]
        self.all = [sentence for _, sentences in self._parts for sentence in sentences]
        self.count = len(self.all)
        for _, sentences in self._parts:
            for sentence in sentences:
                for key in sentence.keys:
                    self.holders[key].append(sentence)

    def share_heading(self) -> None:
        """Of blocks from one long table, only the first has the headings."""
        (_, first), *others = self._parts
        if heading := first[-1].heading if first else None:
            for row in (row for _, rows in others for row in rows):
                if len(cells(row.text)) == len(cells(heading.text)):
                    row.heading = heading

    def holding(self, wanted: LiteralSpan) -> Iterator[list[Sentence]]:
        """For each of its occurrences, the sentences over which it runs."""
        for part, sentences in self._parts:
            for start, end in islice(occurrences(wanted, part.text, part.span), _MOST_OCCURRENCES):
                first = bisect_right(sentences, start, key=lambda each: each.span.end)
                yield sentences[first : bisect_right(sentences, end - 1, key=lambda each: each.span.start)]


class CitedText:
    def __init__(self, parts: Sequence[Part], source: Source) -> None:
        distinct = {part.span.of(part.text): part for part in reversed(parts)}
        self.parts = list(distinct.values())[::-1]  # a page may have been fetched twice
        self.source = source
        self._results = {part.result.id: part.result for part in parts}.values()
        queries = (
            part.result.call.arguments[:_SAMPLE] for part in parts if part.result.call.name == SQL_QUERY
        )
        self.byline = frozenset(keys(" ".join((source.title, *map(str, source.record.authors), *queries))))
        self.year = str(source.record.year or "")

    @classmethod
    def of(cls, work: Work) -> "CitedText":
        return cls(list(_parts(work)), work.source)

    @cached_property
    def viewed(self) -> set[int]:
        """The pages that the model, or a kept answer, saw as images. A picture is page 0."""
        beside = (each for result in self._results for each in result.sources if each.viewed)
        kept = (each for each in beside if self.source.url in (each.url, *(each.behind or ())))
        images = (image for result in self._results for image in result.images)
        return {image.page for image in images}.union(*(each.viewed for each in kept))

    @cached_property
    def names(self) -> frozenset[str]:
        """The keys by which a table may call it: its byline, and the words of its address."""
        return self.byline.union(keys(re.sub(r"[\d_]+", " ", self.source.url)), keys(self.source.url))

    @cached_property
    def has_pages(self) -> bool:
        return bool(self.source.pages) or any(
            part.span.start <= start < part.span.end for part in self.parts for start, _ in part.result.pages
        )

    @cached_property
    def last_page(self) -> int:
        """0 if it has no pages, or if only some of its text is here and nothing says how many."""
        whole = (part.result for part in self.parts if not (quotes_others(part.result) or part.result.images))
        return self.source.pages or max((page for each in whole for _, page in each.pages), default=0)

    def on(self, pages: Collection[int]) -> "CitedText":
        """What stands on those pages."""
        return CitedText(
            [each for part in self.parts for page in sorted(pages) for each in part.on(page)], self.source
        )

    def is_in_language_of(self, claim: str) -> bool:
        """As far as scripts and the commonest words tell."""
        sample = " ".join(part.text[part.span.start : part.span.end][:_SAMPLE] for part in self.parts[:3])
        return may_be_english(claim) == may_be_english(sample) and decimal_mark(claim) == decimal_mark(sample)

    def has(self, part: Part) -> bool:
        return any(own.result is part.result and part.span.start in range(*own.span) for own in self.parts)

    def near(self, words: Collection[str]) -> Sentences:
        """All of its sentences, unless there are too many."""
        if sum(part.span.end - part.span.start for part in self.parts) <= _MOST_INDEXED:
            return self._whole
        scores = [0.0] * len(self._blocks)
        for beginning in {word.lower()[: 6 if word.isalpha() else None] for word in words}:
            holders = [index for index, (_, lowered) in enumerate(self._blocks) if beginning in lowered]
            for index in holders:
                scores[index] += math.log(len(scores) / len(holders))
        best = sorted(range(len(scores)), key=lambda index: -scores[index])[:_BLOCKS]
        found = Sentences([self._blocks[index][0] for index in sorted({0, *best})])
        found.share_heading()
        return found

    @cached_property
    def _whole(self) -> Sentences:
        return Sentences(self.parts)

    @cached_property
    def _blocks(self) -> list[tuple[Part, str]]:
        blocks = []
        for part in self.parts:
            start = part.span.start
            while start < part.span.end:
                end = min(start + _BLOCK, part.span.end)
                if end < part.span.end:
                    end = part.text.rfind("\n", start + 1, end) + 1 or last_break(part.text, end - 500, end)
                blocks.append((part._replace(span=Span(start, end)), part.text[start:end].lower()))
                start = end
        return blocks


def _parts(work: Work) -> Iterator[Part]:
    """Newest first. A search of documents holds several, and a list of hits holds many."""
    # A kept answer is a model's words, so it cannot bear a claim out. The sources behind it can.
    addresses = work.addresses if work.source.behind is None else work.source.behind
    for result in work.results:
        text = result.text
        if not work.source.read:
            listed = (at for address in work.addresses if (at := text.find(address)) >= 0)
            yield Part(result, text, _hit_around(text, next(listed, 0)))
        elif quotes_others(result):
            for piece in Places(result).pieces:
                if not (piece.source and work.addresses) or piece.source.url in addresses:
                    yield Part(result, text, piece.span)
        else:  # the line that goes with an image is not the source's
            yield Part(result, text, Span(0, 0 if result.images else len(text)))


def _hit_around(text: str, at: int) -> Span:
    earliest, latest = max(at - _BEFORE_HIT, 0), min(at + _AFTER_HIT, len(text))
    before, after = text.rfind("\n\n", earliest, at), text.find("\n\n", at, latest)
    return Span(earliest if before < 0 else before + 2, latest if after < 0 else after)


def _is_heading(row: str) -> bool:
    return not any(_MEASUREMENT.fullmatch(cell.strip()) for cell in cells(row))


@lru_cache(maxsize=2_048)  # a result is gone through for its claims, and again for its receipt
def _analysed(sentence: str) -> tuple[str, frozenset[str]]:
    text = words_only(sentence)
    return text, frozenset((*keys(text), *initials(text)))


def _sentences(part: Part) -> Iterator[Sentence]:
    previous = None
    for span in units(part.text, part.span):
        text, its_keys = _analysed(span.of(part.text))
        sentence = Sentence(part, span, text, its_keys, previous)
        if previous:
            previous.following = sentence
            if 1 < len(cells(text)) == len(cells(previous.text)):
                sentence.heading = previous.heading or (previous if _is_heading(previous.text) else None)
        yield (previous := sentence)
