"""Plain text of any size, as blocks that are each quick to lay out."""

from dataclasses import dataclass
from itertools import pairwise

from tui.transcript.lines import Line, Span, seam, wrap

_PIECE = 8_000  # characters

Highlight = tuple[int, int, str]  # a range of characters, and its role


def piece_bounds(text: str) -> list[tuple[int, int]]:
    """Pieces end with a line, unless that line is itself too long."""
    cuts = [0]
    while len(text) - (start := cuts[-1]) > _PIECE:
        cuts.append(text.rfind("\n", start, start + _PIECE) + 1 or seam(text, start, _PIECE))
    return list(pairwise([*cuts, len(text)]))


@dataclass(frozen=True, slots=True)
class HighlightedText:
    text: str
    highlights: tuple[Highlight, ...] = ()  # where they overlap, the later one wins

    @property
    def estimate(self) -> int:
        return self.text.count("\n") + len(self.text) // 120

    def lines(self, width: int) -> list[Line]:
        *lines, last = wrap(self._spans(), width)
        return lines if self.text.endswith("\n") else [*lines, last._replace(ending="")]

    def _spans(self) -> list[Span]:
        size = len(self.text)
        ranges = [(max(start, 0), min(end, size), role) for start, end, role in self.highlights]
        edges = sorted({0, size, *(edge for start, end, _ in ranges if start < end for edge in (start, end))})
        index = {edge: number for number, edge in enumerate(edges)}
        roles = [""] * len(edges)
        for start, end, role in ranges:
            for number in range(index[start], index[end]) if start < end else ():
                roles[number] += f" {role}"
        return [Span(self.text[start:end], roles[index[start]]) for start, end in pairwise(edges)]
