"""One clause's words, weighed against the works that it cites: the rarer there, the more a word counts."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby

from agent.claims.answer.literals import LiteralSpan, literals
from agent.claims.answer.masks import blank
from agent.claims.matching.cited_text import CitedText, Sentence
from agent.claims.matching.words import Word, words
from agent.text.terms import word_pairs

_STRANGER = 3  # times its weight, for a name that the source never mentions
_MOST_SENTENCES = 4
_NEARLY_ALL = 0.9
_MOST_TIED = 50
_BESIDE = 1.3  # times its gain, for a sentence next to one that is chosen


@lru_cache(maxsize=256)  # a statement that cites nothing is looked for in each result of its turn
def _parsed(clause: str, mark: str) -> tuple[Sequence[LiteralSpan], Sequence[Word]]:
    found = literals(clause.replace("`", " "), mark)
    return found, words(blank(clause, (each.amount.whole for each in found if each.amount)))


class Search:
    def __init__(
        self, clause: str, cited: Sequence[CitedText], mark: str = "", row: str = "", column: str = ""
    ) -> None:
        """`mark` is the answer's decimal mark. The names of a cell's `row` and `column` help to find it."""
        self.clause, self.cited, self.mark, self.row = clause, cited, mark, row
        self.labels = labels = f"{row} {column}".strip()
        self.literals, self.words = _parsed(clause, mark)
        sought = [
            *re.findall(r"\w+", f"{clause} {labels}"),
            *(each.amount.plain for each in self.literals if each.amount),
        ]
        self.texts = [text.near(sought) for text in cited]
        self.weights: dict[str, float] = {}  # by a word's key
        self.shared: dict[Sentence, list[str]] = {}  # the keys that each sentence has
        count = sum(text.count for text in self.texts)
        for key, word in {word.key: word for word in (*words(labels), *self.words)}.items():
            holders = [sentence for text in self.texts for sentence in text.holders.get(key, ())]
            rarity = 1 + math.log((count + 1) / max(len(holders), 1))
            self.weights[key] = rarity * (_STRANGER if word.is_name and not holders else 1)
            for sentence in holders:
                self.shared.setdefault(sentence, []).append(key)
        self._pairs = word_pairs(clause)
        self.known = {key for keys in self.shared.values() for key in keys}  # those that any has

    def share(self, sentence: Sentence) -> float:
        return self._weight(sentence) / (sum(self.weights.values()) or 1)

    def closest(self) -> Sentence | None:
        return self._best({sentence: self._weight(sentence) for sentence in self.shared})

    def nearest(self, most: int) -> list[Sentence]:
        """By their words; and then those of any result that has no more, such as a query's rows."""
        ranked = sorted(self.shared, key=self._weight, reverse=True)[:most]
        ranked += [row for each in ranked if (row := each.following) and row.heading is each]
        results = (
            list(some)
            for text in self.texts
            for _, some in groupby(text.all, lambda each: each.part.result.id)
        )
        return list(
            dict.fromkeys((*ranked, *(each for some in results if len(some) <= most for each in some)))
        )

    def passage(self, required: Iterable[Sentence]) -> list[Sentence]:
        """Those, and the few sentences that add most of the other words, the closest first."""
        chosen = list(dict.fromkeys(required))
        closest = self.closest()
        if closest and closest not in chosen and self.share(closest) > _NEARLY_ALL:
            chosen.append(closest)
        for _ in range(max(_MOST_SENTENCES - len(chosen), 1)):
            held = {key for sentence in chosen for key in self.shared.get(sentence, ())}
            gains = {sentence: self._gain(sentence, chosen, held) for sentence in self.shared}
            if not (best := self._best(gains)):
                break
            chosen.append(best)
        chosen.sort(key=self._weight, reverse=True)
        return list(dict.fromkeys([*chosen, *(each.heading for each in chosen if each.heading)]))

    def _best(self, scores: dict[Sentence, float]) -> Sentence | None:
        """Among equals, the one that has most of the clause's words in the same order."""
        most = max(scores.values(), default=0)
        tied = [each for each, score in scores.items() if score and score == most][:_MOST_TIED]
        return max(tied, key=lambda each: len(self._pairs & word_pairs(each.text)), default=None)

    def _gain(self, sentence: Sentence, chosen: list[Sentence], held: set[str]) -> float:
        """A lone word, far from the rest, adds nothing."""
        is_beside = sentence.previous in chosen or sentence.following in chosen
        if chosen and len(self.shared[sentence]) == 1 and not is_beside:
            return 0
        new = sum(self.weights[key] for key in self.shared[sentence] if key not in held)
        return new and new * (_BESIDE if is_beside else 1) + self._weight(sentence) / 4

    def _weight(self, sentence: Sentence) -> float:
        return sum(self.weights[key] for key in self.shared.get(sentence, ()))
