"""Which passages of one text bear on a question: by their words, and by their meaning where that is known."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import chain, pairwise, takewhile, zip_longest
from statistics import median
from typing import Literal, NamedTuple

from agent.embedding.vectors import Vectors, digest
from agent.text.outline import Outline
from agent.text.passages import Span, runs_over, spread
from agent.text.ranking import Ranking, rerank
from agent.text.terms import query_terms

CLOSE = 0.3  # the cosine from which a passage is about what was asked
_LITERAL = 0.2  # the same for words
_PLAIN = 0.6  # the score for words that overrules a low cosine
_FAINT = 0.15  # the cosine below which meaning is no guide at all
_RIVAL = 0.7  # of the best score: if a quarter of the page reaches it, the question only names the subject
_FEW = 3
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w-]{2,}")
_EVERYWHERE = 0.3  # of the passages
_SCRAP = 80  # characters: less, such as "(continued on next page)", is close to everything
_WEAK = 0.2  # of the best score: below it, a passage is no longer a match
_NEIGHBOUR = 0.15  # a passage often continues the subject of the one beside it without naming it
_RERANKED = 30
_PER_RANK = 0.02  # the cosine that one place in the order by words is worth
_PADDING = 0.4  # what is left of the score for words of a reference list and the like

# The log-odds that a passage holds the answer. Fitted on half of QASPER's long papers, and rounded.
_PER_COSINE, _PER_WORDS, _PER_NEIGHBOUR, _PER_SECTION, _PER_LOG_LENGTH = 6.3, 2.4, 0.2, 0.17, 0.63
_FOR_WORDING = 0.3  # for the passage whose words stand most as in the question
_FOR_PADDING = -3.0
_WORTH_SENDING = 0.28  # of the text's average odds for each character

# What the question asks for: something in particular, something that is only faintly there, the subject of
# the whole text, or nothing that it holds.
Scope = Literal["particular", "faint", "subject", "none"]


class Matches(NamedTuple):
    passages: list[Span]  # best first
    scope: Scope


class Matcher:
    def __init__(self, text: str, spans: list[Span], outline: Outline, queries: Sequence[str]) -> None:
        self._text, self._spans = text, spans
        self._queries = [query for query in queries if query.strip()]
        self._headings = [outline.heading(span) for span in spans]
        asked = [query_terms(query) for query in self._queries]
        wanted = set(chain.from_iterable(asked))
        self._padding = [outline.is_padding(span, " ".join(self._queries)) for span in spans]
        self._weights = [_PADDING if each else 1 for each in self._padding]
        self._words = list(map(Ranking(text, spans, wanted).scores, asked))

    def best(self, vectors: Vectors | None, effort: int, known: Collection[Span] = ()) -> Matches:
        """`effort` is how many characters may be embedded for it: the likeliest, and a spread of the rest.

        What the model has already is `known`, and sets no standard for what else is worth sending.
        """
        by_words = self._by_words()
        if not vectors:
            return by_words
        body = [span for span, is_padding in zip(self._spans, self._padding, strict=True) if not is_padding]
        likeliest = zip_longest(by_words.passages[::2], by_words.passages[1::2], spread(body))
        vectors.learn(self._text, effort, list(filter(None, chain.from_iterable(likeliest))))
        asked = (_NAME.sub(self._unless_subject, query) for query in self._queries)
        closeness = [next(vectors.closeness(query, [digest(self._text)])) for query in asked]
        closest = max((max(each.values()) for each in closeness if each), default=None)
        if closest is None or (closest < _FAINT and by_words.scope == "none"):
            return by_words
        wording = max(chain.from_iterable(scores.values() for scores in self._words), default=0)
        scope: Scope = "particular" if closest >= CLOSE or wording >= _PLAIN else "faint"
        return Matches(self._by_odds(closeness, by_words.passages, known), scope)

    def ranked(self, vectors: Vectors | None, effort: int) -> list[Span]:
        """For one text among many. Until every passage has a vector, meaning only reorders the leaders."""
        if vectors and vectors.is_learned(digest(self._text)):
            return self.best(vectors, 0).passages
        by_words = self._by_words(_RERANKED if effort else _RERANKED // 3).passages
        if not (vectors and effort):
            return by_words
        vectors.learn_briefly(self._text, effort, by_words)
        cosines = next(vectors.closeness(self._queries[0], [digest(self._text)]))
        compared = list(takewhile(lambda span: span.start in cosines, by_words))
        order = {span: cosines[span.start] - _PER_RANK * rank for rank, span in enumerate(compared)}
        return sorted(order, key=lambda span: -order[span]) + by_words[len(compared) :]

    def _unless_subject(self, name: re.Match[str]) -> str:
        """A name that is all over the text would draw the passages that say least besides."""
        holders = sum(self._text.find(name[0], *span) >= 0 for span in self._spans)
        return "it" if holders > max(len(self._spans) * _EVERYWHERE, _FEW) else name[0]

    def _by_words(self, reranked: int = _RERANKED) -> Matches:
        total: dict[int, float] = {}
        for index, score in chain.from_iterable(scores.items() for scores in self._words):
            total[index] = total.get(index, 0) + score * self._weights[index]
        best = max(total.values(), default=0)
        near = {index + step for index in total for step in (-1, 0, 1)} - {-1, len(self._spans)}
        ranked = sorted(
            (-total.get(index, 0) - _NEIGHBOUR * max(total.get(index - 1, 0), total.get(index + 1, 0)), index)
            for index in near
        )
        found = [index for score, index in ranked if -score * self._weights[index] >= best * _WEAK]
        leaders = [self._spans[index].of(self._text) for index in found[:reranked]]
        found[:reranked] = [found[index] for index in rerank(leaders, " ".join(self._queries))]
        rivals = sum(score >= best * _RIVAL for score in total.values())
        is_singled_out = rivals <= max(len(self._spans) // 4, _FEW)
        scope: Scope = "none" if best < _LITERAL else "particular" if is_singled_out else "subject"
        return Matches([self._spans[index] for index in found], scope)

    def _by_odds(
        self, closeness: list[dict[int, float]], by_words: list[Span], known: Collection[Span]
    ) -> list[Span]:
        """A clear winner leaves few passages worth sending, and a doubtful field many."""
        each_query = map(self._log_odds, closeness, self._words)
        own = [
            max(each) + _FOR_PADDING * padding
            for padding, *each in zip(self._padding, *each_query, strict=True)
        ]
        in_section: dict[str, float] = {}
        for heading, score in zip(self._headings, own, strict=True):
            in_section[heading] = max(score, in_section.get(heading, score))
        wording = {span: _FOR_WORDING / rank for rank, span in enumerate(by_words, 1)}
        odds = {}
        for index, span in enumerate(self._spans):
            beside = max(own[max(index - 1, 0) : index] + own[index + 1 : index + 2], default=0)
            context = _PER_NEIGHBOUR * beside + _PER_SECTION * in_section[self._headings[index]]
            length = _PER_LOG_LENGTH * math.log(span.end - span.start)
            odds[span] = math.exp(own[index] + context + wording.get(span, 0) + length)
        worth = {span: each / (span.end - span.start + 40) for span, each in odds.items()}
        for before, after in pairwise(self._spans):
            if runs_over(self._text, before, after):
                worth[before] = worth[after] = max(worth[before], worth[after])
        enough = _WORTH_SENDING * sum(odds[span] for span in odds if span not in known) / len(self._text)
        return sorted((span for span in worth if worth[span] >= enough), key=lambda span: -worth[span])

    def _log_odds(self, closeness: dict[int, float], words: dict[int, float]) -> list[float]:
        usual = median(closeness.values()) / 2 if closeness else 0  # for what has no vector yet
        return [
            _PER_COSINE * closeness.get(span.start, usual) * min((span.end - span.start) / _SCRAP, 1)
            + _PER_WORDS * words.get(index, 0)
            for index, span in enumerate(self._spans)
        ]
