"""Ranks passages of many texts together: those that a full-text index found, and those close in meaning."""

import heapq
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from agent.retrieval.layout import StoredPassage, StoredText
from agent.retrieval.matches import CLOSE
from agent.text.passages import passage_at
from agent.text.ranking import rerank
from agent.text.terms import query_terms, terms

HITS = 30
_WEAK = 1 / 3  # of the best match: a passage with less of the query would only be padding
_MOST_OF_IT = 0.4  # of the query's terms
_PER_COSINE, _FOR_WORDS, _RANKS_TO_HALVE = 8.0, 3.0, 3
_BEHIND = 3.5  # a passage that scores this much less than the best is padding
_LEADERS, _FROM_NEIGHBOUR = 3, 0.4  # how many passages lend to their neighbours, and how much of their lead
_PADDING = 3.0

_Key = TypeVar("_Key")


def nearest(closeness: Mapping[_Key, Mapping[int, float]]) -> list[tuple[_Key, int]]:
    """The texts and starts of the passages that are closest in meaning."""
    every = ((cosine, key, start) for key, each in closeness.items() for start, cosine in each.items())
    best = heapq.nlargest(HITS, every, key=lambda each: each[0])
    return [(key, start) for cosine, key, start in best if cosine >= CLOSE * 2 / 3]


def fused(
    query: str,
    by_words: Sequence[StoredPassage],
    by_meaning: Sequence[StoredPassage],
    closeness: Mapping[StoredText, Mapping[int, float]],
) -> tuple[list[StoredPassage], bool]:
    """The best first, and whether the match is weak."""
    by_words = _distinct(by_words)
    by_words = [by_words[index] for index in rerank([each.text for each in by_words], query, _WEAK)]
    wording = {each: _FOR_WORDS / (1 + rank / _RANKS_TO_HALVE) for rank, each in enumerate(by_words)}

    def cosine(passage: StoredPassage) -> float | None:
        return closeness.get(passage.stored, {}).get(passage.span.start)

    def scored(found: Iterable[StoredPassage]) -> dict[StoredPassage, float]:
        return {
            each: _PER_COSINE * close
            + wording.get(each, 0)
            - _PADDING * each.stored.outline.is_padding(each.span, query)
            for each in found
            if (close := cosine(each)) is not None
        }

    scores = scored(_distinct([*by_words, *by_meaning]))
    enough = max(scores.values(), default=0) - _BEHIND
    # The best match often only announces the subject, and the answer stands beside it.
    leaders = heapq.nlargest(_LEADERS, scores, key=scores.__getitem__)
    for leader in leaders:
        for each, own in scored(_beside(leader, closeness[leader.stored])).items():
            scores[each] = max(own, own + (scores[leader] - own) * _FROM_NEIGHBOUR)
    ranked = _distinct(
        sorted((each for each in scores if scores[each] >= enough), key=lambda each: -scores[each])
    )
    for rank, each in enumerate(by_words):
        if cosine(each) is None:  # such as one in another language: it keeps the place that its words gave it
            ranked.insert(rank, each)
    is_strong = (
        (cosine(each) or 0) >= CLOSE or _share_of_query(each.text, query) >= _MOST_OF_IT
        for each in ranked[:5]
    )
    return ranked, not any(is_strong)


def _beside(passage: StoredPassage, starts: Collection[int]) -> list[StoredPassage]:
    stored, own = passage.stored, passage.span.start
    before = max((each for each in starts if each < own), default=None)
    after = min((each for each in starts if each > own), default=None)
    near = (
        StoredPassage(stored, passage_at(stored.text, each)) for each in (before, after) if each is not None
    )
    return list(filter(passage.adjoins, near))


def _distinct(found: Iterable[StoredPassage]) -> list[StoredPassage]:
    """A page may have been fetched twice."""
    first: dict[str, StoredPassage] = {}
    for each in found:
        first.setdefault(each.text, each)
    return list(first.values())


def _share_of_query(text: str, query: str) -> float:
    wanted = set(query_terms(query))
    return len(wanted.intersection(terms(text))) / max(len(wanted), 1)
