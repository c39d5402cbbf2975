"""Ranks the passages of one text against a query, by BM25, in memory."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from agent.accounting.tokens import clip, count
from agent.evidence.passages import Span, sentences
from agent.evidence.terms import query_terms, terms

_SATURATION = 0.9
_LENGTH_PENALTY = 0.5
_RANK_DECAY = 0.2  # about how BM25 scores fall down a list of hits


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


def rerank(candidates: Sequence[str], query: str) -> list[str]:
    """Reorders passages that come best first, to favour those that have the query's terms in one sentence."""
    text, wanted = "".join(candidates), query_terms(query)
    bounds = pairwise(accumulate(map(len, candidates), initial=0))
    parts = [(rank, part) for rank, bound in enumerate(bounds) for part in sentences(text, Span(*bound))]
    closest = [0.0] * len(candidates)
    for index, score in Ranking(text, [part for _, part in parts], wanted).scores(wanted).items():
        rank = parts[index][0]
        closest[rank] = max(closest[rank], score)
    order = sorted(range(len(candidates)), key=lambda rank: -closest[rank] - (1 + rank) ** -_RANK_DECAY)
    return [candidates[rank] for rank in order]


def narrow(text: str, span: Span, query: str, limit: int) -> Span:
    """The passage if it fits `limit` tokens, or else its best sentence and as many around it as fit."""
    if count(span.of(text)) <= limit:
        return span
    parts, wanted = sentences(text, span), query_terms(query)
    scores = Ranking(text, parts, wanted).scores(wanted)
    first = last = max(range(len(parts)), key=lambda index: scores.get(index, 0))
    best = parts[first]
    if (room := limit - count(best.of(text))) < 0:
        return Span(best.start, best.start + len(clip(best.of(text), limit)))
    costs = {index: count(part.of(text)) + 1 for index, part in enumerate(parts)}
    while fitting := [index for index in (last + 1, first - 1) if costs.get(index, room + 1) <= room]:
        index = max(fitting, key=lambda index: scores.get(index, 0))
        first, last, room = min(first, index), max(last, index), room - costs[index]
    return Span(parts[first].start, parts[last].end)
