"""Rows of cells as a Markdown table, one row a line."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

_MOST_TITLES = 50
_WIDEST_PADDING = 64  # columns; one very wide row must not widen a million others


def markdown_table(rows: Iterable[Sequence[str]]) -> str:
    """Empty rows and columns go, and a title above the header becomes a line of its own."""
    filled = [cells for row in rows if any(cells := [_cell(each) for each in row])]
    start = next((index for index, row in enumerate(filled[:_MOST_TITLES]) if sum(map(bool, row)) > 1), 0)
    if start and _has_empty_corner(filled[start - 1], filled[start]):
        start -= 1
    titles = [next(filter(None, row)) for row in filled[:start]]
    used = sorted({index for row in filled[start:] for index, cell in enumerate(row) if cell})
    width = min(len(used), _WIDEST_PADDING)
    lines = [
        _line([row[index] for index in used[: bisect_left(used, len(row))]], width) for row in filled[start:]
    ]
    if lines:
        lines.insert(1, "|" + "---|" * len(used))
    return "\n\n".join([*titles, "\n".join(lines)])


def _has_empty_corner(lone: list[str], below: list[str]) -> bool:
    """A lone cell over the second of two columns is their header, and no title."""
    ours, theirs = ([index for index, cell in enumerate(row) if cell] for row in (lone, below))
    return ours == theirs[1:]


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def _line(cells: list[str], width: int) -> str:
    return f"| {' | '.join(cells + [''] * (width - len(cells)))} |"
