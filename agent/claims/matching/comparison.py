"""Compares one clause of an answer with the works that it cites.

A few sentences are chosen: those in which its figures and quotations stand, and then those that add most of
its words. They must hold most of its weight, and show none of the faults that no share makes up for.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from agent.claims.answer.literals import LiteralSpan, literals
from agent.claims.matching.cited_text import CitedText, Sentence
from agent.claims.matching.names import swapped_codes, swapped_names
from agent.claims.matching.occurrences import dates_source, occurrence
from agent.claims.matching.reversals import reversals
from agent.claims.matching.search import Search
from agent.claims.matching.speakers import wrong_speaker
from agent.claims.matching.words import Word, words
from agent.history.checks import Match
from agent.text.passages import Span

_MATCHED, _CLOSE = 0.54, 0.25  # shares of a clause's weight
_ELSEWHERE = 0.3  # of a word's weight, if the source has it but not in the passage
_FOREIGN, _FOREIGN_SHARE = 3, 0.25  # words in a row, and their share of the clause's; fewer are a paraphrase
_LITERAL = 4  # the weight of a figure or quotation that was found: about that of a rare word

_Occurrences = dict[LiteralSpan, list[Sentence]]


class Comparison(NamedTuple):
    status: Match
    sentences: list[Sentence]  # the closest first
    missing: list[str]
    places: dict[LiteralSpan, Sentence | None]  # where each figure and quotation stands


def says_something(clause: str) -> bool:
    return bool(words(clause) or literals(clause))


def compare(clause: str, cited: Sequence[CitedText], mark: str = "") -> Comparison:
    """`mark` is the answer's decimal mark."""
    search = Search(clause, cited, mark)
    years = {text.year for text in cited}
    sought = (each for each in search.literals if not (each.text in years and dates_source(each, search)))
    occurrences = {each: occurrence(each, search) for each in sought}
    chosen = search.passage(sentence for each in occurrences.values() for sentence in each)
    byline = frozenset[str]().union(*(text.byline for text in cited))
    held = byline.union(*(sentence.keys for sentence in chosen))
    absent = [word for word in search.words if word.key not in held]
    faults = list(_faults(search, occurrences, chosen, held, byline))
    faults += _foreign_phrases(search, held)
    share = _share(search, absent, occurrences)
    status: Match = "unmatched"
    if share >= _MATCHED and chosen and not faults:
        status = "matched"
    elif share >= _CLOSE or any(found and not each.is_slight for each, found in occurrences.items()):
        status = "partial"
    # Where the words were close enough, those that were put otherwise would only hide the faults.
    lacking = faults if share >= _MATCHED and chosen else [*faults, *_phrases(clause, absent)]
    missing = dict.fromkeys(span.of(clause).strip() for span in lacking)
    places = {each: next(iter(found), None) for each, found in occurrences.items()}
    return Comparison(status, chosen, list(missing), places)


def _share(search: Search, absent: list[Word], occurrences: _Occurrences) -> float:
    lost = {
        word.key: search.weights[word.key] * (1 - _ELSEWHERE * (word.key in search.known)) for word in absent
    }
    whole = sum(search.weights.values()) + _LITERAL * sum(map(bool, occurrences.values()))
    return 1 - sum(lost.values()) / whole if whole else 0


def _faults(
    search: Search,
    occurrences: _Occurrences,
    chosen: list[Sentence],
    held: frozenset[str],
    byline: frozenset[str],
) -> Iterator[Span]:
    clause = search.clause
    for each, found in occurrences.items():
        if not found:
            yield each.span
        elif not each.amount:
            yield from _phrases(clause, wrong_speaker(clause, found, byline, search.shared))
    if chosen:
        yield from reversals(clause, [sentence.text for sentence in chosen])
        yield from swapped_names(clause, chosen[0].text, held)
        telling = [chosen[0], *(sentence for each in occurrences.values() for sentence in each)]
        headings = (each.heading.text for each in telling if each.heading)
        yield from swapped_codes(clause, " ".join([*(each.text for each in telling), *headings]))


def _foreign_phrases(search: Search, held: frozenset[str]) -> Iterator[Span]:
    """Something added to a true sentence: several words in a row that the source has nowhere."""
    fewest = max(_FOREIGN, _FOREIGN_SHARE * len(search.words))
    for is_held, run in groupby(search.words, lambda word: word.key in held):
        absent = [] if is_held else list(run)
        if len(absent) >= fewest and search.known.isdisjoint(word.key for word in absent):
            yield from _phrases(search.clause, absent)


def _phrases(clause: str, absent: list[Word]) -> list[Span]:
    """Neighbouring words are joined."""
    phrases: list[Span] = []
    for word in absent:
        if phrases and clause[phrases[-1].end : word.span.start] in ("", " ", "-"):
            phrases[-1] = Span(phrases[-1].start, word.span.end)
        else:
            phrases.append(word.span)
    return phrases
