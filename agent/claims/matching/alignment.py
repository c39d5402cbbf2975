"""Lays a clause beside a sentence, word by word, to see what one has in the place of the other's words."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from agent.claims.matching.words import every_word
from agent.text.amounts import Amount, amounts
from agent.text.numbers import decimal_mark
from agent.text.passages import Span

_LONGEST_SWAP = 4  # tokens; more are another thought, not another word
_COPIED = 0.66
_MOST_TOKENS = 300
_ARTICLES = ("a", "an", "the")


class Token(NamedTuple):
    """A word, or a figure with its scale and unit."""

    span: Span
    key: str
    text: str
    is_telling: bool
    is_name: bool = False
    amount: Amount | None = None


class Gap(NamedTuple):
    """What each has between two stretches that they share, or beside the first or the last."""

    said: list[Token]
    found: list[Token]
    before: int  # the length of the shared stretch on that side
    after: int

    @property
    def is_anchored(self) -> bool:
        """Short, and in so much shared wording that both sides are surely about the same thing."""
        return max(len(self.said), len(self.found)) <= _LONGEST_SWAP and self.before + self.after >= 2


class Alignment:
    def __init__(self, clause: str, sentence: str, mark: str = "") -> None:
        self.clause, self.sentence = clause, sentence
        self.said, self.found = tokens(clause, mark), tokens(sentence, decimal_mark(sentence))
        keys = [[token.key for token in side] for side in (self.said, self.found)]
        blocks = SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_matching_blocks()
        # A lone "of" in common is chance.
        self._blocks = [each for each in blocks[:-1] if each.size > 1 or self.said[each.a].is_telling]
        self.surplus = Counter(keys[0]) - Counter(keys[1])  # the clause's, beyond the sentence's
        self.unused = Counter(keys[1]) - Counter(keys[0])
        self.gaps = list(self._gaps())

    @property
    def share(self) -> float:
        """Of the clause's tokens, those that the sentence has in the same order."""
        return sum(block.size for block in self._blocks) / (len(self.said) or 1)

    @property
    def stretch(self) -> Span:
        """Of the sentence, from the first shared token to the last."""
        if not self._blocks:
            return Span(0, 0)
        first, last = self._blocks[0], self._blocks[-1]
        return Span(self.found[first.b].span.start, self.found[last.b + last.size - 1].span.end)

    @property
    def is_copied(self) -> bool:
        """The clause is the sentence's own words but for a place or two, so what differs there stands out."""
        return self.share >= _COPIED and sum(bool(gap.said) for gap in self.gaps) <= 2

    @property
    def is_verbatim(self) -> bool:
        """But for one place."""
        differing = (gap.said + (gap.found if gap.before and gap.after else []) for gap in self.gaps)
        return self.is_copied and sum(any(each.is_telling for each in some) for some in differing) <= 1

    def swaps(self) -> Iterator[tuple[list[Token], list[Token]]]:
        """The telling words that the clause has in the place of others, unless they only moved."""
        for gap in (each for each in self.gaps if each.is_anchored):
            said, found = ([each for each in side if each.is_telling] for side in (gap.said, gap.found))
            said = [each for each in said if each.key in self.surplus]
            found = [each for each in found if each.key in self.unused]
            is_tight = max(len(gap.said), len(gap.found)) <= 2 and min(gap.before, gap.after) > 0
            if said and found and (self.is_copied or is_tight):
                yield said, found

    def _gaps(self) -> Iterator[Gap]:
        """At either end, the sentence may run on. Only its nearest tokens stand in the clause's place."""
        if not self._blocks:
            return
        a = b = before = 0
        for block in self._blocks:
            start = b if before else max(block.b - block.a, 0)
            yield Gap(self.said[a : block.a], self.found[start : block.b], before, block.size)
            a, b, before = block.a + block.size, block.b + block.size, block.size
        yield Gap(self.said[a:], self.found[b : b + len(self.said) - a], before, 0)


def tokens(text: str, mark: str = "") -> list[Token]:
    figures = [each for each in amounts(text, mark) if not _is_within_word(each, text)]
    found = [
        Token(each.whole, f"{each.value} {each.unit}".strip(), each.whole.of(text), True, amount=each)
        for each in figures
    ]
    taken = {at for each in figures for at in range(*each.whole)}
    found += (
        Token(word.span, word.key, word.span.of(text), word.is_telling, word.is_name)
        for word in every_word(text)
        if word.span.start not in taken and word.key not in _ARTICLES
    )
    return sorted(found, key=lambda token: token.span)[:_MOST_TOKENS]


def phrase(some: list[Token], text: str) -> str:
    return text[some[0].span.start : some[-1].span.end] if some else ""


def _is_within_word(amount: Amount, text: str) -> bool:
    before = text[amount.span.start - 1 : amount.span.start]
    return amount.number.lower() == "one" or (before.isascii() and before.isalpha())
