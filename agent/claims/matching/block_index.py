"""Remembers the numbers and words in each block of a result, so that it is read once, not once a turn."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from agent.claims.answer.literals import LiteralSpan
from agent.claims.matching.exact import LONGEST_QUOTATION, unbroken_runs
from agent.text.amounts import NUMBER_WORDS, in_words
from agent.text.numbers import all_digits, significant_digits
from agent.text.passages import Span

_BLOCK = 50_000
_LETTERS = re.compile(r"(?:\\[nrt])*+([a-z]*)")  # without the n of a JSON escape


class BlockIndex:
    def __init__(self, text: str) -> None:
        self._text = text
        # They overlap, so that what stands on a border is whole in one of them.
        starts = range(0, len(text), _BLOCK)
        self._spans = [Span(start, min(start + _BLOCK + LONGEST_QUOTATION, len(text))) for start in starts]

    def blocks(self, wanted: LiteralSpan) -> list[Span]:
        """Those that have a figure's digits, at whatever scale, or all of a quotation's words."""
        if amount := wanted.amount:
            spellings = significant_digits(amount.plain), in_words(amount.plain) or None
            return [span for span, held in self._numbers if any(each in held for each in spellings)]
        runs = unbroken_runs(wanted.text)
        words = [word.lower() for run in runs for word in run if word.isascii() and word.isalpha()]
        return [span for span, held in self._words if all(each in held for each in words)]

    @cached_property
    def _numbers(self) -> list[tuple[Span, "_Hashes"]]:
        return [(span, _Hashes(_numbers_in(span.of(self._text).lower()))) for span in self._spans]

    @cached_property
    def _words(self) -> list[tuple[Span, "_Hashes"]]:
        return [(span, _Hashes({*_LETTERS.findall(span.of(self._text).lower())})) for span in self._spans]


def _numbers_in(block: str) -> set[str]:
    return all_digits(block) | {word for word in NUMBER_WORDS if word in block}


class _Hashes:
    """A tenth of the memory of a set."""

    def __init__(self, items: Iterable[str]) -> None:
        self._sorted = array("q", sorted(map(hash, items)))

    def __contains__(self, item: object) -> bool:
        at = bisect_left(self._sorted, hash(item))
        return at < len(self._sorted) and self._sorted[at] == hash(item)
