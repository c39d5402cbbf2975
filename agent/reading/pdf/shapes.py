"""What stands on a page.

Places are in points, x to the right and y down, with the text turned upright. An em is the size of the type.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

Edge = tuple[tuple[float, float], tuple[float, float]]  # its ends, in the PDF's own coordinates


@cache
def turning(angle: int) -> tuple[float, float]:
    return round(math.cos(math.radians(angle)), 6), round(math.sin(math.radians(angle)), 6)


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def is_in_line_with(self, other: "Box") -> bool:
        """Whether one stands over the other."""
        return self.left < other.right and other.left < self.right

    def meets(self, other: "Box", reach: float = 0) -> bool:
        return (
            self.top - reach <= other.bottom
            and other.top - reach <= self.bottom
            and self.left - reach <= other.right
            and other.left - reach <= self.right
        )

    def within(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def around(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def turned(self, angle: int) -> "Box":
        """From the page's own axes to those of text that is written at this angle."""
        cos, sin = turning(angle)
        corners = [(x, y) for x in (self.left, self.right) for y in (self.top, self.bottom)]
        xs, ys = [x * cos - y * sin for x, y in corners], [x * sin + y * cos for x, y in corners]
        return Box(min(xs), min(ys), max(xs), max(ys))


class Graphic(NamedTuple):
    """An image, a path or a shading, or several that touch."""

    box: Box
    bends: int  # segments that are curved or slanted, as no table's are
    is_image: bool


class Style(NamedTuple):
    font: str
    size: float
    is_bold: bool
    is_italic: bool
    is_fixed: bool  # every glyph is as wide as every other


@dataclass(slots=True, eq=False)
class Word:
    """From one glyph up to as many as follow each other in one style with no space between."""

    text: str
    left: float
    right: float
    y: float  # of the baseline
    style: Style
    drawn: int  # its place in the order of drawing
    follows_space: bool


@dataclass(slots=True, eq=False)
class Line:
    """Words on one baseline. Until the columns are known, a line ends at any wide gap."""

    words: list[Word]  # from left to right
    text: str
    left: float
    right: float
    y: float
    style: Style
    drawn: int

    @property
    def size(self) -> float:
        return self.style.size

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def box(self) -> Box:
        return Box(self.left, self.y - 0.7 * self.size, self.right, self.y)


@dataclass(slots=True, eq=False)
class Table:
    cells: list[list[str]]
    left: float
    right: float
    y: float
    size: float
    drawn: int
    bottom: float

    @property
    def box(self) -> Box:
        return Box(self.left, self.y - 0.7 * self.size, self.right, self.bottom)


Item = Line | Table


class Rule(NamedTuple):
    """A drawn line, or the edge of a shaded area. A level one is at a y, and an upright one at an x."""

    at: float
    start: float
    end: float


@dataclass(slots=True)
class Sheet:
    """All on a page that is written at one angle."""

    lines: list[Line]
    level_rules: list[Rule] = field(default_factory=list)
    upright_rules: list[Rule] = field(default_factory=list)
    angle: int = 0


@dataclass(slots=True)
class Page:
    sheets: list[Sheet]  # the fullest first
    box: Box
    graphics: list[Graphic] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    is_picture: bool = False
    is_garbled: bool = False
    is_damaged: bool = False
    has_hidden_text: bool = False

    @property
    def lines(self) -> list[Line]:
        return [line for sheet in self.sheets for line in sheet.lines]


_Item = TypeVar("_Item", bound=Item)


def rows_of(items: Iterable[_Item]) -> list[list[_Item]]:
    """What shares a baseline, from the top down and from left to right."""
    rows: list[list[_Item]] = []
    for item in sorted(items, key=lambda item: item.y):
        if rows and item.y - rows[-1][0].y < 0.45 * min(item.size, rows[-1][0].size):
            rows[-1].append(item)
        else:
            rows.append([item])
    return [sorted(row, key=lambda item: item.left) for row in rows]


def drawn_in_turn(rows: list[list[_Item]]) -> Iterator[list[list[_Item]]]:
    """Cuts wherever all above was drawn before anything below."""
    latest = list(accumulate((max(each.drawn for each in row) for row in rows), max))
    earliest = list(accumulate((min(each.drawn for each in row) for row in reversed(rows)), min))[::-1]
    cuts = [index for index in range(1, len(rows)) if latest[index - 1] < earliest[index]]
    return (rows[start:end] for start, end in pairwise([0, *cuts, len(rows)]))


def usual_style(parts: Sequence[Word] | Sequence[Line]) -> Style:
    letters: dict[Style, int] = defaultdict(int)
    for part in parts:
        letters[part.style] += len(part.text)
    return max(letters, key=letters.__getitem__)
