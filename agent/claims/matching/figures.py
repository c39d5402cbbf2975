"""Finds where a source has a figure in the clause's connection, and says what is amiss if it does not."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agent.claims.answer.literals import LiteralSpan
from agent.claims.matching.alignment import Alignment
from agent.claims.matching.arithmetic import derivation, is_rounding, is_share, is_within
from agent.claims.matching.cited_text import Sentence
from agent.claims.matching.labels import counts_otherwise, kind, meant_instead
from agent.claims.matching.reversals import has_other_sign
from agent.claims.matching.search import Search
from agent.claims.matching.units import cells
from agent.claims.matching.words import Word, words
from agent.history.checks import Conflict, Doubt, Reason
from agent.text.amounts import Amount, amounts
from agent.text.units import units_differ

_CLOSER = 1.5  # times the fit of a figure's own sentence, for another to be the one that the claim means
_CLOSE = 0.6  # of a perfect fit, which that other must also have
_DATELINE = 60  # characters: a year in so short a line dates the page
_RIVALS = 4  # sentences
_ROUNDED_FROM = 20  # sentences
_BOUND = re.compile(
    r"(?i)\b(?:(?P<above>more than|over|above|at least)|(?:less|fewer) than|under|below|up to) $"
)
_IN_WORDS = re.compile(r"(?i)\b(?:hal(?:f|ved)|thirds?|quarters?|fifths?|tenths?|doubled?|tripled?|twice)\b")
_OF_A_WORK = re.compile(r"[a-z]?[);]| (?:\w+ )?(?:study|paper|article|report|review|survey|analysis|post)")


class Located(NamedTuple):
    sentences: list[Sentence]  # over which it runs; none if the source lacks it
    reason: Reason | None = None  # if it stands there for something else


def dates_source(year: LiteralSpan, search: Search) -> bool:
    """The source's own year needs no passage, unless the nearest one gives another for the same thing."""
    closest = search.closest()
    if _OF_A_WORK.match(search.clause, year.span.end) or not (closest and year.amount):
        return True
    return not _another(year.amount, closest, search)


def locate(wanted: LiteralSpan, search: Search) -> Located:
    """A figure or a quotation."""
    fit = _Fit(wanted, search)
    occurrences = [each for text in search.texts for each in text.holding(wanted) if each]
    best = max(occurrences, key=fit.in_context, default=[])
    if not best or not wanted.amount or not search.weights:
        return Located(best)
    amount, row = wanted.amount, best[0]
    heading = row.heading.text if row.heading else ""
    if has_other_sign(amount, search.clause, row.text):
        return Located(best, Reason("direction", *_signed(amount, search.clause)))
    if meant := meant_instead(amount, f"{search.clause} {search.labels}", row.text, heading):
        if meant.plain in _given(search):  # the clause has both, and words do not tell which is which
            return Located(best, Reason("misplaced", wanted.text))
        return Located(best, Reason("figure" if heading else "misplaced", wanted.text, meant.number))
    if other := _better_row(row, search):
        return Located([*best, other], Reason("figure", wanted.text, _same_column(amount, row, other)))
    least = max(_CLOSER * fit.in_context(best), _CLOSE * fit.perfect)
    rivals = heapq.nlargest(_RIVALS, search.shared, key=lambda each: fit.of([each]))
    is_misplaced = (
        _is_unnamed_row(row, search)
        or counts_otherwise(amount, row.text)
        or not (fit.in_context(best) or (amount.is_year and len(row.text) < _DATELINE))
        or any(_another(amount, each, search) for each in rivals if fit.of([each]) > least)
    )
    return Located(best, Reason("misplaced", wanted.text) if is_misplaced else None)


def in_its_place(wanted: Amount, aligned: Alignment) -> Iterator[Reason]:
    """What the sentence has where the clause has that figure, if it is another."""
    said = wanted.whole.of(aligned.clause)
    for gap in aligned.gaps:
        ours = [each.amount for each in gap.said if each.amount]
        theirs = [each.amount for each in gap.found if each.amount]
        if gap.is_anchored and len(ours) == len(theirs):
            for own, other in zip(ours, theirs, strict=True):
                if own.span == wanted.span and (fault := _difference(own, other, aligned.is_copied)):
                    yield Reason(fault, said, other.whole.of(aligned.sentence))


def _difference(own: Amount, other: Amount, is_copied: bool) -> Conflict | Doubt | None:
    """In another unit, another number may be a conversion."""
    if units_differ(own.unit, other.unit):
        return "unit" if own.plain == other.plain else None
    is_other_kind = own.is_year != other.is_year or (own.unit == "%") != (other.unit == "%")
    if own.has_value_of(other) or (is_other_kind and not is_copied):
        return None
    if own.plain == other.plain:
        return "unit"
    if is_share(own, other):
        return "computed"
    is_short_year = other.is_year and len(own.number) == 2 and other.number.endswith(own.number)
    return "rounded" if is_short_year or is_rounding(own, other) else "figure"


def lacking(wanted: LiteralSpan, search: Search, chosen: list[Sentence], earlier: Sequence[Amount]) -> Reason:
    """Why the source has no such figure. It may follow from the answer's `earlier` ones."""
    assert wanted.amount
    amount, said = wanted.amount, wanted.amount.whole.of(search.clause)
    found = [(each, sentence.text) for sentence in chosen for each in amounts(sentence.text)]
    for each, text in found:
        if each.plain == amount.plain and (
            each.scale != amount.scale or units_differ(each.unit, amount.unit)
        ):
            return Reason("unit", said, each.whole.of(text))
    bound = _BOUND.search(search.clause, 0, amount.span.start)
    wider = [
        (each, sentence.text) for sentence in search.nearest(_ROUNDED_FROM) for each in amounts(sentence.text)
    ]
    for each, text in (*found, *wider):
        if is_rounding(amount, each) or (bound and is_within(amount, each, is_above=bool(bound["above"]))):
            return Reason("rounded", said, each.whole.of(text))
    given = [each.amount for each in search.literals if each.amount]
    inputs = sorted((each for each, _ in found), key=lambda each: not any(map(each.has_value_of, given)))
    if formula := derivation(amount, [*inputs, *earlier]):
        return Reason("computed", said, formula)
    is_converted = any(units_differ(each.unit, amount.unit) for each, _ in found if each.unit.isalpha())
    is_unsure = (
        wanted.is_slight
        or (is_converted and not any(each.unit == amount.unit for each, _ in found))
        or (amount.is_year and not any(each.is_year for each, _ in found))  # it may be the source's date
        or (amount.unit == "%" and any(_IN_WORDS.search(each.text) for each in chosen))
    )
    return Reason("wording" if is_unsure else "no_figure", said)


class _Fit:
    """The words beside a figure say most about what it counts."""

    def __init__(self, wanted: LiteralSpan, search: Search) -> None:
        def distance(word: Word) -> int:
            return max(word.span.start - wanted.span.end, wanted.span.start - word.span.end)

        farthest_first = list(enumerate(sorted(search.words, key=distance)))[::-1]
        self._weights = {key: weight / 3 for key, weight in search.weights.items()}  # of a cell's labels
        self._weights |= {word.key: search.weights[word.key] / (2 + rank) for rank, word in farthest_first}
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


def _signed(amount: Amount, clause: str) -> tuple[str, str]:
    """As the clause has it, and with the other sign."""
    plain = amount.whole.of(clause)
    return (f"−{plain}", plain) if clause[: amount.span.start].endswith(("-", "−")) else (plain, f"−{plain}")


def _better_row(row: Sentence, search: Search) -> Sentence | None:
    """A row of the same table that the clause names better, and from which it gives nothing."""
    if row.heading is None or not words(row.text):
        return None
    named = set(search.shared.get(row, ()))
    better = (
        each for each, keys in search.shared.items() if each.heading is row.heading and named < set(keys)
    )
    unused = (each for each in better if _given(search).isdisjoint(one.plain for one in amounts(each.text)))
    return max(unused, key=search.share, default=None)


def _same_column(wanted: Amount, row: Sentence, other: Sentence) -> str:
    pairs = zip(cells(row.text), cells(other.text), strict=True)
    return next(
        (theirs.strip() for ours, theirs in pairs if any(map(wanted.has_value_of, amounts(ours)))), ""
    )


def _is_unnamed_row(row: Sentence, search: Search) -> bool:
    if row.heading is None or not words(row.text) or row in search.shared:
        return False
    return not row.heading.keys.issuperset(search.weights) and not any(
        each.amount and each.amount.is_year and each.text in row.keys for each in search.literals
    )


def _another(wanted: Amount, sentence: Sentence, search: Search) -> bool:
    """Whether it has a figure of the same kind that the clause does not give."""
    given = _given(search)
    found = (each for each in amounts(sentence.text) if each.number.lower() != "one")
    return any(kind(each) == kind(wanted) and each.plain not in given for each in found)


def _given(search: Search) -> set[str]:
    return {each.amount.plain for each in search.literals if each.amount}
