"""Notices a figure that a sentence or a row does have, but for something else.

"14 metres wide and 30 metres long" holds every word of "30 metres wide". What tells two figures apart is
their labels: the nearest word on each side that the other lacks, or the headings of their columns.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from agent.claims.matching.units import cells
from agent.claims.matching.words import keys, words
from agent.text.amounts import Amount, amounts
from agent.text.passages import Span
from agent.text.units import names_unit

_PHRASE_END = re.compile(r"[,;] |[，；、]|\b(?:and|but|while|whereas|versus|vs|compared|against|und|et)\b")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")


class _Figure(NamedTuple):
    amount: Amount
    before: list[str]  # the keys of its phrase, nearest first
    after: list[str]


def kind(amount: Amount) -> tuple[str, bool]:
    """Only figures of one kind can be mistaken for each other."""
    return amount.unit, amount.is_year


def meant_instead(wanted: Amount, claim: str, sentence: str, heading: str = "") -> Amount | None:
    """The figure whose labels the claim has. `heading` is the table's first row, if the sentence is a row."""
    if "respectively" in claim + sentence:
        return None
    figures = list(_in_row(sentence, heading) if heading else _in_prose(sentence))
    own = [each for each in figures if not wanted.values.isdisjoint(each.amount.values)]
    others = [each for each in figures if each not in own]
    said = _labelled(wanted, claim)
    is_alone = sum(not each.is_year for each in amounts(claim)) == 1  # or its words may be another's
    tests = (_is_meant, _takes_its_contrast) if is_alone else (_is_meant,)
    meant = [
        [
            other.amount
            for other in others
            if kind(other.amount) == kind(one.amount) and any(test(other, one, said) for test in tests)
        ]
        for one in own
    ]
    return meant[0][0] if meant and all(meant) else None


def counts_otherwise(wanted: Amount, sentence: str) -> bool:
    """The claim measures with it, and the sentence counts with it: "500 metres" and "500 people"."""
    if not wanted.unit.isalpha() or names_unit(sentence, wanted.unit):
        return False
    starts = {word.span.start for word in words(sentence) if word.key.isascii()}
    own = [each for each in amounts(sentence) if not wanted.values.isdisjoint(each.values)]
    return bool(own) and all(each.span.end + 1 in starts for each in own)


def _is_meant(other: _Figure, own: _Figure, claimed: _Figure) -> bool:
    """Whether the claim has a label of the other's in place of the figure's own, and none of its own."""
    said = {*claimed.before, *claimed.after}
    shared = {*own.before, *own.after} & {*other.before, *other.after}
    if said.intersection((*own.before, *own.after)) - shared:
        return False
    return any(
        set(ours) - shared and next((key for key in theirs if key not in shared), "") in said
        for ours, theirs in ((own.before, other.before), (own.after, other.after))
    )


def _takes_its_contrast(other: _Figure, own: _Figure, claimed: _Figure) -> bool:
    """As "night shift" does, from "41% of cases on the day shift and 59% on the night shift"."""
    theirs, ours, said = ([*each.before[::-1], *each.after] for each in (other, own, claimed))
    taken = {noun for word, noun in set(pairwise(theirs)) & set(pairwise(said)) if word not in ours}
    return any(noun in taken and word not in (*said, *theirs) for word, noun in pairwise(ours))


def _in_prose(sentence: str) -> Iterator[_Figure]:
    return (_labelled(amount, sentence) for amount in amounts(sentence) if amount.number.lower() != "one")


def _in_row(row: str, heading: str) -> Iterator[_Figure]:
    for cell, title in zip(cells(row), cells(heading), strict=False):
        yield from (_Figure(amount, list(keys(title)), []) for amount in amounts(cell))


def _labelled(amount: Amount, text: str) -> _Figure:
    ends = [0, *(found.end() for found in _PHRASE_END.finditer(text)), len(text)]
    start = max(end for end in ends if end <= amount.span.start)
    end = min(end for end in ends if end >= amount.span.end)
    labels = [(word.span, word.key) for word in words(text)]
    labels += ((Span(*year.span()), year[0]) for year in _YEAR.finditer(text))
    before = [key for span, key in sorted(labels) if start <= span.start and span.end <= amount.span.start]
    after = [key for span, key in sorted(labels) if amount.span.end <= span.start and span.end <= end]
    return _Figure(amount, before[::-1], after)
