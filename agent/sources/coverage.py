"""Which stretches of each source the model was really sent."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agent.history.entries import Result, Sent
from agent.history.log import Log
from agent.history.sources import Source
from agent.sources.places import Places, quotes_others
from agent.text.passages import Span, without

_SEAM = 4  # characters: the blank line between two stretches is not missing text


class Stretch(NamedTuple):
    name: str  # a result's id, or a document's path
    span: Span
    pages: range


@dataclass(frozen=True, slots=True)
class Coverage:
    share: float | None  # of the text; None where its length was not recorded
    pages_sent: int = 0  # in whole or in part
    pages: int = 0
    is_viewed: bool = False  # its pages were sent as images, and none of its text

    def __str__(self) -> str:
        if self.is_viewed:
            return f"{self.pages_sent} of {self.pages} pages, as images"
        if self.share == 1:
            return "whole"
        share = "part" if self.share is None else f"{min(max(self.share, 0.01), 0.99):.0%}"
        return f"{share}, from {self.pages_sent} of {self.pages} pages" if self.pages else share


def stretches(log: Log, messages: Iterable[Sent]) -> Iterator[Stretch]:
    """What those messages carry of sources. The few sentences of a receipt do not count."""
    for sent in messages:
        result = log.entries[sent.position] if sent.position >= 0 else None
        if not isinstance(result, Result) or result.is_error or result.id not in log.outcomes:
            continue
        if sent.form in ("whole", "cut"):
            yield from quoted(result, [Span(0, sent.head if sent.form == "cut" else len(result.text))])
        elif sent.form == "excerpt" and (excerpt := log.outcomes[result.id].excerpt):
            yield from quoted(result, [Span(*each) for each in excerpt.shown])


def quoted(result: Result, spans: list[Span]) -> Iterator[Stretch]:
    """Those spans of a result's text, as stretches of their sources."""
    places = Places(result)
    for piece in places.pieces:
        for span in spans:
            start, end = max(span.start, piece.span.start), min(span.end, piece.span.end)
            if start < end:
                within = Span(start - piece.span.start, end - piece.span.start)
                in_source = Span(piece.offset + within.start, piece.offset + within.end)
                yield Stretch(piece.name, in_source, places.pages(piece).of(within))


def coverage(log: Log, turn: int, result_ids: Iterable[str], source: Source) -> Coverage | None:
    """How much of a source, which those results hold, had been sent when that turn ended, if it is known."""
    outcomes = [log.outcomes[each] for each in result_ids if each in log.outcomes]
    outcomes = [each for each in outcomes if not any(one.is_queried for one in each.result.sources)]
    if not outcomes or not source.read:
        return None
    since = min(outcome.position for outcome in outcomes)
    until = log.turns[turn].position if turn < len(log.turns) else len(log.entries)
    first, last = (bisect_left(log.requests, at, key=lambda each: each[0]) for at in (since, until))
    parts = (part for _, record in log.requests[first:last] for part in record.manifest)
    messages = {part for part in parts if isinstance(part, Sent) and part.position >= since}
    texts = [each.result for each in outcomes if not each.result.images]
    if source.pages and (not texts or source.scanned_pages == source.pages):
        whole = {each.position for each in messages if each.form == "whole"}
        viewed = {image.page for each in outcomes if each.position in whole for image in each.result.images}
        return Coverage(None, len(viewed), source.pages, is_viewed=True)
    sent = list(stretches(log, messages))
    lengths = dict(
        (source.url, source.characters) if quotes_others(result) else (result.id, len(result.text))
        for result in texts
    )
    copies = (  # a page may have been fetched twice
        _measured(own, length, source.pages)
        for name, length in lengths.items()
        if (own := [each for each in sent if each.name == name])
    )
    return max(copies, key=lambda each: each.share or 0, default=None)


def _measured(sent: list[Stretch], length: int, pages: int) -> Coverage:
    gaps = [end - start for start, end in without(Span(0, length), (each.span for each in sent))]
    share = 1 - sum(gap for gap in gaps if gap > _SEAM) / length if length else None
    return Coverage(share, len({number for each in sent for number in each.pages}), pages)
