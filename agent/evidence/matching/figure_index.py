"""Remembers which numbers each block of a result holds, so that a large one is read once, not once a turn."""

from array import array
from bisect import bisect_left

from agent.text.amounts import NUMBER_WORDS, Amount, in_words
from agent.text.numbers import all_digits, significant_digits
from agent.text.passages import Span

_BLOCK = 50_000
_OVERLAP = 100  # so that a number on a border is whole in one of its blocks


class FigureIndex:
    def __init__(self, text: str) -> None:
        spans = [
            Span(start, min(start + _BLOCK + _OVERLAP, len(text))) for start in range(0, len(text), _BLOCK)
        ]
        self._blocks = [(span, _hashes(span.of(text))) for span in spans]

    def blocks(self, amount: Amount) -> list[Span]:
        """Those that have its digits, at whatever scale."""
        wanted = [hash(significant_digits(amount.plain)), hash(in_words(amount.plain) or None)]
        return [span for span, held in self._blocks if any(_holds(held, each) for each in wanted)]


def _hashes(block: str) -> "array[int]":
    """A tenth of the memory of a set."""
    lowered = block.lower()
    return array(
        "q", sorted(map(hash, all_digits(block) | {word for word in NUMBER_WORDS if word in lowered}))
    )


def _holds(hashes: "array[int]", wanted: int) -> bool:
    at = bisect_left(hashes, wanted)
    return at < len(hashes) and hashes[at] == wanted
