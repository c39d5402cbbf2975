"""A long text of which only the rows that are asked for are ever laid out.

A document is sections, a section is blocks, and a block is rows. A place in it is three indexes rather than
a row number, so it stays put while the estimated heights around it are corrected.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

from textual.cache import LRUCache

from tui.transcript.lines import Line


class Block(Protocol):
    """A hashable value. Equal blocks share one layout, so a rebuilt section costs only what changed."""

    @property
    def estimate(self) -> int:
        """Roughly how many rows it has."""

    def lines(self, width: int) -> list[Line]: ...


class Position(NamedTuple):
    section: int = 0
    block: int = 0
    row: int = 0


class Row(NamedTuple):
    place: Position
    block: Block
    line: Line


class Document:
    def __init__(self, build: Callable[[int], Sequence[Block]]) -> None:
        self.heights: list[int] = []  # one for each section; estimates, until it has been seen
        self.width = 0
        self._build = build
        self._sections: LRUCache[int, Sequence[Block]] = LRUCache(128)
        self._layouts: LRUCache[Block, list[Line]] = LRUCache(512)

    def rebuild(self, section: int | None = None) -> None:
        """Forgets the blocks of one section, or of all."""
        if section is None:
            self._sections.clear()
        else:
            self._sections.discard(section)

    def lay_out_again(self, width: int) -> None:
        self.width = width
        self._layouts.clear()

    def blocks(self, section: int) -> Sequence[Block]:
        if (blocks := self._sections.get(section)) is None:
            blocks = self._sections[section] = self._build(section)
        return blocks

    def lines(self, block: Block) -> list[Line]:
        if (lines := self._layouts.get(block)) is None:
            lines = self._layouts[block] = block.lines(self.width)
        return lines

    def rows_from(self, start: Position) -> Iterator[Row]:
        for section in range(start.section, len(self.heights)):
            blocks = self.blocks(section)
            for index in range(start.block if section == start.section else 0, len(blocks)):
                lines = self.lines(blocks[index])
                for row in range(start.row if (section, index) == start[:2] else 0, len(lines)):
                    yield Row(Position(section, index, row), blocks[index], lines[row])

    def rows_before(self, end: Position) -> Iterator[Row]:
        """Nearest first."""
        for section in reversed(range(min(end.section + 1, len(self.heights)))):
            blocks = self.blocks(section)
            for index in reversed(range(len(blocks))):
                if (section, index, 0) < end:
                    lines = self.lines(blocks[index])
                    count = min(end.row, len(lines)) if (section, index) == end[:2] else len(lines)
                    for row in reversed(range(count)):
                        yield Row(Position(section, index, row), blocks[index], lines[row])

    @property
    def end(self) -> Position:
        return Position(len(self.heights))

    def measure(self, section: int) -> list[int]:
        """Corrects a section's height with what has been laid out, and returns its blocks' heights."""
        known = self._layouts
        heights = [len(known[block]) if block in known else block.estimate for block in self.blocks(section)]
        self.heights[section] = sum(heights)
        return heights

    def offset_of(self, place: Position) -> int:
        """Roughly how many rows come before a place."""
        return (
            sum(self.heights[: place.section]) + sum(self.measure(place.section)[: place.block]) + place.row
        )

    def place_at(self, offset: int) -> Position:
        section, offset = _locate(self.heights, offset)
        return Position(section, *_locate(self.measure(section), offset))


def _locate(heights: list[int], offset: int) -> tuple[int, int]:
    starts = list(accumulate(heights[:-1], initial=0))
    index = bisect_right(starts, offset) - 1
    return index, offset - starts[index]
