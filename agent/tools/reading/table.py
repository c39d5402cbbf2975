"""Rows of cells as a Markdown table, one row a line."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

_MOST_TITLES = 50
_WIDEST_PADDING = 64  # columns; one very wide row must not widen a million others


def markdown_table(rows: Iterable[Sequence[str]]) -> str:
    """Empty rows and columns go, and a title above the header becomes a line of its own."""
    filled = [cells for row in rows if any(cells := [_cell(each) for each in row])]
    start = next((index for index, row in enumerate(filled[:_MOST_TITLES]) if not _is_title(row)), 0)
    titles = [next(filter(None, row)) for row in filled[:start]]
    used = sorted({index for row in filled[start:] for index, cell in enumerate(row) if cell})
    width = min(len(used), _WIDEST_PADDING)
    lines = [
        _line([row[index] for index in used[: bisect_left(used, len(row))]], width) for row in filled[start:]
    ]
    if lines:
        lines.insert(1, "|" + "---|" * len(used))
    return "\n\n".join([*titles, "\n".join(lines)])


def _is_title(row: list[str]) -> bool:
    """A lone cell in the last column is a header, with an empty corner before it."""
    return sum(map(bool, row)) == 1 and not (len(row) == 2 and row[1])


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def _line(cells: list[str], width: int) -> str:
    return f"| {' | '.join(cells + [''] * (width - len(cells)))} |"
