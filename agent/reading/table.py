"""Sheets, and rows of cells as a Markdown table, one row a line."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agent.reading.document import Document, with_notes

_MOST_TITLES = 50
_WIDEST_PADDING = 64  # columns; one very wide row must not widen a million others


class Cell(NamedTuple):
    text: str  # as it is shown
    value: float | str | None  # a number is not rounded, and a date is in ISO form


EMPTY = Cell("", None)


class Sheet(NamedTuple):
    name: str  # a CSV file's has none
    rows: list[list[Cell]]
    remarks: Sequence[str] = ()  # such as the comments on its cells
    omissions: Sequence[str] = ()
    separator: str = ""  # of a CSV file


class Sheets(NamedTuple):
    """A workbook or a CSV file."""

    sheets: list[Sheet]
    notes: list[str]

    def document(self) -> Document:
        blocks = []
        for name, rows, remarks, *_ in self.sheets:
            table = markdown_table([cell.text for cell in row] for row in rows)
            if table or remarks:
                blocks += [name and f"## {name}", table, "\n".join(remarks)]
        notes = [*(note for sheet in self.sheets for note in sheet.omissions), *self.notes]
        return Document("", with_notes("\n\n".join(filter(None, blocks)), notes))


def markdown_table(rows: Iterable[Sequence[str]], may_have_titles: bool = True) -> str:
    """Empty rows and columns go, and a title above the header becomes a line of its own."""
    filled = [cells for row in rows if any(cells := [_cell(each) for each in row])]
    start = count_titles(filled) if may_have_titles else 0
    titles = [next(filter(None, row)) for row in filled[:start]]
    used = sorted({index for row in filled[start:] for index, cell in enumerate(row) if cell})
    width = min(len(used), _WIDEST_PADDING)
    lines = [
        _line([row[index] for index in used[: bisect_left(used, len(row))]], width) for row in filled[start:]
    ]
    if lines:
        lines.insert(1, "|" + "---|" * len(used))
    return "\n\n".join([*titles, "\n".join(lines)])


def count_titles(rows: Sequence[list[str]]) -> int:
    """How many of the rows, none of which is empty, stand above the header."""
    start = next((index for index, row in enumerate(rows[:_MOST_TITLES]) if sum(map(bool, row)) > 1), 0)
    return start - 1 if start and _has_empty_corner(rows[start - 1], rows[start]) else start


def _has_empty_corner(lone: list[str], below: list[str]) -> bool:
    """A lone cell over the second of two columns is their header, and no title."""
    ours, theirs = ([index for index, cell in enumerate(row) if cell] for row in (lone, below))
    return ours == theirs[1:]


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def _line(cells: list[str], width: int) -> str:
    return f"| {' | '.join(cells + [''] * (width - len(cells)))} |"
