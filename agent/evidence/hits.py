"""Ranks passages of many texts together: those that a full-text index found, and those close in meaning."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from agent.evidence.layout import Passage, Shelved
from agent.evidence.matches import CLOSE
from agent.text.ranking import rerank
from agent.text.terms import query_terms, terms

HITS = 30
_WEAK = 1 / 3  # of the best match: a passage with less of the query would only be padding
_MOST_OF_IT = 0.4  # of the query's terms
_PER_COSINE, _FOR_WORDS, _RANKS_TO_HALVE = 8.0, 3.0, 3
_BEHIND = 3.5  # a passage that scores this much less than the best is padding
_PADDING = 3.0

_Key = TypeVar("_Key")


def nearest(closeness: Mapping[_Key, Mapping[int, float]]) -> list[tuple[_Key, int]]:
    """The texts and starts of the passages that are closest in meaning."""
    every = ((cosine, key, start) for key, each in closeness.items() for start, cosine in each.items())
    best = heapq.nlargest(HITS, every, key=lambda each: each[0])
    return [(key, start) for cosine, key, start in best if cosine >= CLOSE * 2 / 3]


def fused(
    query: str,
    by_words: Sequence[Passage],
    by_meaning: Sequence[Passage],
    closeness: Mapping[Shelved, Mapping[int, float]],
) -> tuple[list[Passage], bool]:
    """The best first, and whether the match is weak."""
    cosines = {
        each: closeness[each.shelved][each.span.start]
        for each in (*by_words, *by_meaning)
        if each.span.start in closeness.get(each.shelved, ())
    }
    by_words = _distinct(by_words)
    by_words = [by_words[index] for index in rerank([each.text for each in by_words], query, _WEAK)]
    wording = {each: _FOR_WORDS / (1 + rank / _RANKS_TO_HALVE) for rank, each in enumerate(by_words)}
    scores = {
        each: _PER_COSINE * cosines[each]
        + wording.get(each, 0)
        - _PADDING * each.shelved.outline.is_padding(each.span, query)
        for each in _distinct([*by_words, *by_meaning])
        if each in cosines
    }
    enough = max(scores.values(), default=0) - _BEHIND
    ranked = sorted((each for each in scores if scores[each] >= enough), key=lambda each: -scores[each])
    for rank, each in enumerate(by_words):
        if each not in cosines:  # such as one in another language: it keeps the place that its words gave it
            ranked.insert(rank, each)
    is_strong = (
        cosines.get(each, 0) >= CLOSE or _share_of_query(each.text, query) >= _MOST_OF_IT
        for each in ranked[:5]
    )
    return ranked, not any(is_strong)


def _distinct(found: Iterable[Passage]) -> list[Passage]:
    """A page may have been fetched twice."""
    first: dict[str, Passage] = {}
    for each in found:
        first.setdefault(each.text, each)
    return list(first.values())


def _share_of_query(text: str, query: str) -> float:
    wanted = set(query_terms(query))
    return len(wanted.intersection(terms(text))) / max(len(wanted), 1)
