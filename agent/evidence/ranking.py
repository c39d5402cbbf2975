"""Ranks the passages of one text against a query, by BM25, in memory."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from agent.accounting.tokens import clip, count
from agent.evidence.passages import Span, sentences
from agent.evidence.terms import query_terms, terms

_SATURATION = 0.9
_LENGTH_PENALTY = 0.5


class Ranking:
    """The terms of every query that it will be asked about are given at once, so the text is read once."""

    def __init__(self, text: str, spans: Sequence[Span], wanted: Iterable[str]) -> None:
        self._spans = spans
        self._holders: dict[str, list[tuple[int, int]]] = {term: [] for term in wanted}
        for index, span in enumerate(spans if self._holders else ()):
            for term, times in Counter(filter(self._holders.__contains__, terms(span.of(text)))).items():
                self._holders[term].append((index, times))
        self._usual_length = sum(span.end - span.start for span in spans) / max(len(spans), 1)

    def scores(self, query: Sequence[str]) -> dict[int, float]:
        """By index, for the spans that match. One that holds each term once scores about 1."""
        scores: dict[int, float] = {}
        whole = sum(map(self._rarity, query))
        for term in query:
            weight = self._rarity(term) / whole * (1 + _SATURATION)
            for index, times in self._holders[term]:
                start, end = self._spans[index]
                length = 1 + _LENGTH_PENALTY * ((end - start) / self._usual_length - 1)
                scores[index] = scores.get(index, 0) + weight * times / (times + _SATURATION * length)
        return scores

    def _rarity(self, term: str) -> float:
        holders = len(self._holders[term])
        return math.log(1 + (len(self._spans) - holders + 0.5) / (holders + 0.5))


def best_first(text: str, spans: Sequence[Span], query: str) -> list[Span]:
    """The spans that match the query."""
    wanted = query_terms(query)
    scores = Ranking(text, spans, wanted).scores(wanted)
    return [spans[index] for index in sorted(scores, key=lambda index: (-scores[index], index))]


def narrow(text: str, span: Span, query: str, limit: int) -> Span:
    """The passage if it fits `limit` tokens, or else as much as fits from its best sentence on."""
    if count(span.of(text)) <= limit:
        return span
    parts = sentences(text, span)
    start = (best_first(text, parts, query) or parts)[0].start
    end = start + len(clip(text[start : span.end], limit))
    return Span(start, max((part.end for part in parts if start < part.end <= end), default=end))
