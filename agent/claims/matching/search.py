"""One clause's words, weighed against the works that it cites: the rarer there, the more a word counts."""

import math
import re
from collections.abc import Iterable, Sequence

from agent.claims.answer.literals import literals
from agent.claims.answer.masks import blank
from agent.claims.matching.cited_text import CitedText, Sentence
from agent.claims.matching.words import words

_STRANGER = 3  # times its weight, for a name that the source never mentions
_MOST_SENTENCES = 4
_BESIDE = 1.3  # times its gain, for a sentence next to one that is chosen


class Search:
    def __init__(self, clause: str, cited: Sequence[CitedText], mark: str = "") -> None:
        """`mark` is the answer's decimal mark."""
        self.clause = clause
        self.literals = literals(clause.replace("`", " "), mark)
        self.words = words(blank(clause, (each.span for each in self.literals if each.amount)))
        sought = [
            *re.findall(r"\w+", clause),
            *(each.amount.plain for each in self.literals if each.amount),
        ]
        self.texts = [text.near(sought) for text in cited]
        self.weights: dict[str, float] = {}  # by a word's key
        self.shared: dict[Sentence, list[str]] = {}  # the keys that each sentence has
        count = sum(text.count for text in self.texts)
        for key, word in {word.key: word for word in self.words}.items():
            holders = [sentence for text in self.texts for sentence in text.holders.get(key, ())]
            rarity = 1 + math.log((count + 1) / max(len(holders), 1))
            self.weights[key] = rarity * (_STRANGER if word.is_name and not holders else 1)
            for sentence in holders:
                self.shared.setdefault(sentence, []).append(key)
        self.known = {key for keys in self.shared.values() for key in keys}  # those that any has

    def share(self, sentence: Sentence) -> float:
        return self._weight(sentence) / (sum(self.weights.values()) or 1)

    def closest(self) -> Sentence | None:
        return max(self.shared, key=self._weight, default=None)

    def passage(self, required: Iterable[Sentence]) -> list[Sentence]:
        """Those, and the few sentences that add most of the other words, the closest first."""
        chosen = list(dict.fromkeys(required))
        for _ in range(max(_MOST_SENTENCES - len(chosen), 1)):
            held = {key for sentence in chosen for key in self.shared.get(sentence, ())}
            gains = {sentence: self._gain(sentence, chosen, held) for sentence in self.shared}
            if not any(gains.values()):
                break
            chosen.append(max(gains, key=gains.__getitem__))
        chosen.sort(key=self._weight, reverse=True)
        return list(dict.fromkeys([*chosen, *(each.heading for each in chosen if each.heading)]))

    def _gain(self, sentence: Sentence, chosen: list[Sentence], held: set[str]) -> float:
        """A lone word, far from the rest, adds nothing."""
        is_beside = sentence.previous in chosen or sentence.following in chosen
        if chosen and len(self.shared[sentence]) == 1 and not is_beside:
            return 0
        new = sum(self.weights[key] for key in self.shared[sentence] if key not in held)
        return new and new * (_BESIDE if is_beside else 1) + self._weight(sentence) / 4

    def _weight(self, sentence: Sentence) -> float:
        return sum(self.weights[key] for key in self.shared.get(sentence, ()))
