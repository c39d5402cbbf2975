"""Compares one clause of an answer with the works that it cites.

A few sentences are chosen: those in which its figures and quotations stand, and then those that add most of
its words. A word counts for more the rarer it is in the source, and a name for more still.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agent.evidence.answer.masks import blank
from agent.evidence.answer.particulars import Particular, particulars
from agent.evidence.matching.cited_text import CitedText, Sentence
from agent.evidence.matching.reversals import reversals
from agent.evidence.matching.speakers import wrong_speaker
from agent.evidence.matching.words import Word, words
from agent.history.checks import Match
from agent.text.amounts import amounts
from agent.text.passages import Span

_MATCHED, _CLOSE = 0.6, 0.3  # shares of a clause's weight
_MOST_SENTENCES = 4
_NAME = 1.5
_ELSEWHERE = 0.3  # of a word's weight, if the source has it but not in the passage
_RIVAL = 2.0
_FLOOR = 1.0
_LONE = 2
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")


class Comparison(NamedTuple):
    status: Match
    sentences: list[Sentence]  # the closest first
    missing: list[str]
    places: dict[Particular, Sentence | None]  # where each figure and quotation stands
    share: float = 0


def compare(clause: str, cited: Sequence[CitedText], mark: str = "") -> Comparison:
    """`mark` is the answer's decimal mark."""
    return _Comparer(clause, cited, mark).compare()


def says_something(clause: str) -> bool:
    return bool(words(clause) or particulars(clause))


def closest(said: str, text: CitedText) -> tuple[Sentence | None, float]:
    """The sentence that has most of what was said, and how much it has. Far cheaper than `compare`."""
    sentences = text.near(re.findall(r"\w+", said))
    weights = {
        key: _rarity(len(sentences.holders.get(key, ())), sentences.count)
        for key in (word.key for word in words(said))
    }
    scores: dict[Sentence, float] = {}
    for key, weight in weights.items():
        for sentence in sentences.holders.get(key, ()):
            scores[sentence] = scores.get(sentence, 0) + weight
    best = max(scores, key=scores.__getitem__, default=None)
    return best, scores[best] / sum(weights.values()) if best else 0


def _rarity(holders: int, sentences: int) -> float:
    return _FLOOR + math.log((sentences + 1) / max(holders, 1))


class _Comparer:
    def __init__(self, clause: str, cited: Sequence[CitedText], mark: str) -> None:
        self._clause = clause
        self._particulars = particulars(clause.replace("`", " "), mark)
        self._words = words(blank(clause, (each.span for each in self._particulars if each.amount)))
        self._texts = [text.near(re.findall(r"\w+", clause)) for text in cited]
        self._byline = frozenset().union(*(text.byline for text in cited))
        self._years = {text.year for text in cited}
        self._holders = {
            word.key: [sentence for text in self._texts for sentence in text.holders.get(word.key, ())]
            for word in self._words
        }
        count = sum(text.count for text in self._texts)
        self._weights = {
            word.key: _rarity(len(self._holders[word.key]), count) * (_NAME if word.is_name else 1)
            for word in self._words
        }

    def compare(self) -> Comparison:
        homes = {each: self._home(each) for each in self._particulars if not self._is_citing_year(each)}
        chosen = self._choose(sentence for home in homes.values() for sentence in home)
        held = self._byline.union(*(sentence.keys for sentence in chosen))
        absent = [word for word in self._words if word.key not in held]
        faults = [each.span for each, home in homes.items() if not home]
        faults += self._faults(homes, chosen)
        share = self._share(absent) if self._words else float(any(homes.values()))
        status: Match = "unmatched"
        if share >= _MATCHED and not faults:
            status = "matched"
        elif share >= _CLOSE or any(home and not each.is_slight for each, home in homes.items()):
            status = "partial"
        lacking = [] if status == "matched" else [*faults, *_phrases(self._clause, absent)]
        missing = dict.fromkeys(span.of(self._clause).strip() for span in lacking)
        places = {each: next(iter(home), None) for each, home in homes.items()}
        return Comparison(status, chosen, list(missing), places, share)

    def _is_citing_year(self, figure: Particular) -> bool:
        """As in "Smith (2016) found"."""
        return figure.text in self._years

    def _home(self, wanted: Particular) -> list[Sentence]:
        """Where the source has it in the same connection, if anywhere."""
        nearness = self._nearness(wanted)

        def fit(sentences: Iterable[Sentence]) -> float:
            held = frozenset[str]().union(*(sentence.keys for sentence in sentences))
            return sum(weight for key, weight in nearness.items() if key in held)

        def with_context(home: list[Sentence]) -> float:
            return fit(home) + fit(filter(None, (*home, home[0].previous))) / 2

        homes = [home for text in self._texts for home in text.holding(wanted) if home]
        best = max(homes, key=with_context, default=[])
        if not best or not wanted.amount:
            return best
        candidates = dict.fromkeys(sentence for key in nearness for sentence in self._holders[key])
        rivals = (each for each in candidates if fit([each]) > _RIVAL * with_context(best) / 1.5)
        rivals = (each for each in rivals if fit([each]) >= 0.5 * sum(nearness.values()))
        return [] if any(self._has_other(wanted, rival) for rival in rivals) else best

    def _nearness(self, wanted: Particular) -> dict[str, float]:
        """The words beside a figure say most about what it counts."""

        def distance(word: Word) -> int:
            return max(word.span.start - wanted.span.end, wanted.span.start - word.span.end)

        farthest_first = list(enumerate(sorted(self._words, key=distance)))[::-1]
        return {word.key: self._weights[word.key] / (2 + rank) for rank, word in farthest_first}

    def _has_other(self, wanted: Particular, sentence: Sentence) -> bool:
        """Whether it has a figure of the same kind that the clause does not give."""
        assert wanted.amount
        given = {each.amount.plain for each in self._particulars if each.amount}
        kind = (wanted.amount.unit, bool(_YEAR.fullmatch(wanted.amount.number)))
        return any(
            (each.unit, bool(_YEAR.fullmatch(each.number))) == kind and each.plain not in given
            for each in amounts(sentence.text)
            if each.number.lower() != "one"
        )

    def _choose(self, homes: Iterable[Sentence]) -> list[Sentence]:
        chosen = list(dict.fromkeys(homes))
        shared: dict[Sentence, list[str]] = {}
        for key, holders in self._holders.items():
            for sentence in holders:
                shared.setdefault(sentence, []).append(key)
        whole = {sentence: sum(map(self._weights.__getitem__, keys)) for sentence, keys in shared.items()}

        def is_beside(sentence: Sentence) -> bool:
            return sentence.previous in chosen or sentence.following in chosen

        def gain(sentence: Sentence) -> float:
            new = sum(self._weights[key] for key in shared[sentence] if key not in held)
            if chosen and len(shared[sentence]) < _LONE and not is_beside(sentence):
                return 0
            return new and new * (1.3 if is_beside(sentence) else 1) + whole[sentence] / 4

        for _ in range(max(_MOST_SENTENCES - len(chosen), 1)):
            held = frozenset[str]().union(*(sentence.keys for sentence in chosen))
            best = max(shared, key=gain, default=None)
            if best is None or not gain(best):
                break
            chosen.append(best)
        return sorted(chosen, key=lambda sentence: -whole.get(sentence, 0))

    def _share(self, absent: list[Word]) -> float:
        lost = {word.key: 1 - _ELSEWHERE * bool(self._holders[word.key]) for word in absent}
        return 1 - sum(self._weights[key] * part for key, part in lost.items()) / sum(self._weights.values())

    def _faults(self, homes: dict[Particular, list[Sentence]], chosen: list[Sentence]) -> Iterator[Span]:
        """What no share of words makes up for."""
        yield from reversals(self._clause, [sentence.text for sentence in chosen])
        for each, home in homes.items():
            if home and not each.amount:
                yield from wrong_speaker(self._clause, home, self._byline)


def _phrases(clause: str, absent: list[Word]) -> list[Span]:
    """Neighbouring words are joined."""
    phrases: list[Span] = []
    for word in absent:
        if phrases and clause[phrases[-1].end : word.span.start] in ("", " ", "-"):
            phrases[-1] = Span(phrases[-1].start, word.span.end)
        else:
            phrases.append(word.span)
    return phrases
