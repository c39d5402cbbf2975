"""Ranks the passages of one text against a query, by BM25, in memory."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from agent.text.passages import Span, sentences
from agent.text.terms import query_terms, terms, word_pairs
from agent.text.tokens import clip, count

_SATURATION = 0.9
_LENGTH_PENALTY = 0.5
_RANK_DECAY = 0.2  # about how BM25 scores fall down a list of hits
_COST_OF_ROOM = 0.1  # a long passage pushes out two short ones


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
        rarities = {term: _rarity(len(self._holders[term]), len(self._spans)) for term in query}
        whole = sum(rarities.values())
        for term, rarity in rarities.items():
            weight = rarity / whole * (1 + _SATURATION)
            for index, times in self._holders[term]:
                start, end = self._spans[index]
                length = 1 + _LENGTH_PENALTY * ((end - start) / self._usual_length - 1)
                scores[index] = scores.get(index, 0) + weight * times / (times + _SATURATION * length)
        return scores


def best_first(text: str, spans: Sequence[Span], query: str) -> list[Span]:
    """The spans that match the query."""
    wanted = query_terms(query)
    scores = Ranking(text, spans, wanted).scores(wanted)
    return [spans[index] for index in sorted(scores, key=lambda index: (-scores[index], index))]


def rerank(candidates: Sequence[str], query: str, least: float = 0) -> list[int]:
    """A better order for BM25's best passages, as indexes. It overlooks how close together words stand.

    A passage is left out if it holds less of the query than `least` times what the fullest one holds.
    """
    wanted, wording = set(query_terms(query)), word_pairs(query)
    held = [
        [wanted.intersection(terms(part.of(text))) for part in sentences(text, Span(0, len(text)))]
        for text in candidates
    ]
    holders = Counter(term for parts in held for term in set().union(*parts))
    weights = {term: 1 + _rarity(holders[term], len(candidates)) for term in wanted}

    def share(found: set[str]) -> float:
        return math.fsum(map(weights.__getitem__, found)) / (math.fsum(weights.values()) or 1)

    shares = [share(set().union(*parts)) for parts in held]

    def worth(rank: int) -> float:
        text, parts = candidates[rank], held[rank]
        in_sentence, in_passage = max(map(share, parts), default=0), shares[rank]
        in_order = len(wording & word_pairs(text)) / max(len(wording), 1)
        score = math.pow(1 + rank, -_RANK_DECAY) + in_sentence + in_passage + in_order
        return score / math.pow(max(len(text), 300), _COST_OF_ROOM)

    enough = least * max(shares, default=0)
    return sorted((rank for rank, each in enumerate(shares) if each >= enough), key=worth, reverse=True)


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


def _rarity(holders: int, among: int) -> float:
    return math.log(1 + (among - holders + 0.5) / (holders + 0.5))
