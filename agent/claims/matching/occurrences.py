"""Finds where a source has a figure or a quotation in the claim's connection, and not merely somewhere."""

import heapq
import re
from collections.abc import Iterable

from agent.claims.answer.literals import LiteralSpan
from agent.claims.matching.cited_text import Sentence
from agent.claims.matching.labels import counts_otherwise, is_mislabelled, is_year, kind
from agent.claims.matching.reversals import has_other_sign
from agent.claims.matching.search import Search
from agent.claims.matching.words import Word, words
from agent.text.amounts import Amount, amounts

_CLOSER = 1.5  # times the fit of a figure's own sentence, for another to be the one that the claim means
_CLOSE = 0.6  # of a perfect fit, which that other must also have
_DATELINE = 60  # characters: a year in so short a line dates the page
_RIVALS = 4  # sentences
_OF_A_WORK = re.compile(r"[a-z]?[);]| (?:\w+ )?(?:study|paper|article|report|review|survey|analysis|post)")


def dates_source(year: LiteralSpan, search: Search) -> bool:
    """The source's own year needs no passage, unless the nearest one gives another for the same thing."""
    closest = search.closest()
    if _OF_A_WORK.match(search.clause, year.span.end) or not (closest and year.amount):
        return True
    return not _has_another(year.amount, closest, search)


def occurrence(wanted: LiteralSpan, search: Search) -> list[Sentence]:
    """The sentences over which it runs; none if the source lacks it, or has it for something else."""
    fit = _Fit(wanted, search)
    occurrences = [each for text in search.texts for each in text.holding(wanted) if each]
    best = max(occurrences, key=fit.in_context, default=[])
    if not best or not wanted.amount or not search.words:
        return best
    sentence, heading = best[0].text, best[0].heading.text if best[0].heading else ""
    if is_mislabelled(wanted.amount, search.clause, sentence, heading) or _is_another_row(best[0], search):
        return []
    if has_other_sign(wanted.amount, search.clause, sentence) or counts_otherwise(wanted.amount, sentence):
        return []
    if not fit.in_context(best) and not (is_year(wanted.amount) and len(sentence) < _DATELINE):
        return []
    least = max(_CLOSER * fit.in_context(best), _CLOSE * fit.perfect)
    rivals = heapq.nlargest(_RIVALS, search.shared, key=lambda each: fit.of([each]))
    meant = (each for each in rivals if fit.of([each]) > least)
    return [] if any(_has_another(wanted.amount, each, search) for each in meant) else best


class _Fit:
    """The words beside a figure say most about what it counts."""

    def __init__(self, wanted: LiteralSpan, search: Search) -> None:
        def distance(word: Word) -> int:
            return max(word.span.start - wanted.span.end, wanted.span.start - word.span.end)

        farthest_first = list(enumerate(sorted(search.words, key=distance)))[::-1]
        self._weights = {word.key: search.weights[word.key] / (2 + rank) for rank, word in farthest_first}
        self.perfect = sum(weight for key, weight in self._weights.items() if key in search.known)

    def of(self, sentences: Iterable[Sentence]) -> float:
        """A row has its table's headings too."""
        held = frozenset[str]().union(
            *(each.keys for one in sentences for each in (one, one.heading) if each)
        )
        return sum(weight for key, weight in self._weights.items() if key in held)

    def in_context(self, sentences: list[Sentence]) -> float:
        above = None if sentences[0].heading else sentences[0].previous
        return self.of(sentences) + self.of(filter(None, (*sentences, above))) / 2


def _is_another_row(row: Sentence, search: Search) -> bool:
    """The row is of one thing and the claim of another: of a row that it names better, or of none."""
    if row.heading is None or not words(row.text):
        return False
    if row in search.shared:
        named = set(search.shared[row])
        better = (
            each for each, keys in search.shared.items() if each.heading is row.heading and named < set(keys)
        )
        return any(_given(search).isdisjoint(each.plain for each in amounts(other.text)) for other in better)
    return not row.heading.keys.issuperset(search.weights) and not any(
        each.amount and is_year(each.amount) and each.text in row.keys for each in search.literals
    )


def _has_another(wanted: Amount, sentence: Sentence, search: Search) -> bool:
    """Whether it has a figure of the same kind that the clause does not give."""
    given = _given(search)
    found = (each for each in amounts(sentence.text) if each.number.lower() != "one")
    return any(kind(each) == kind(wanted) and each.plain not in given for each in found)


def _given(search: Search) -> set[str]:
    return {each.amount.plain for each in search.literals if each.amount}
