"""The order in which a sheet is read: down each column in turn, with each table as one piece."""

from collections.abc import Iterator

from agent.reading.pdf.aligned_tables import with_aligned_tables
from agent.reading.pdf.direction import reads_leftwards
from agent.reading.pdf.gutters import find_columns
from agent.reading.pdf.ruled_tables import with_ruled_tables
from agent.reading.pdf.shapes import Item, Line, Sheet

_DEEPEST = 8


def columns_of(sheet: Sheet) -> Iterator[list[Item]]:
    """Stretches that are each read from top to bottom, with one item to a row."""
    return _columns(with_ruled_tables(sheet), sheet, _DEEPEST)


def _columns(items: list[Item], sheet: Sheet, depth: int) -> Iterator[list[Item]]:
    if not items:
        return
    if not depth or not (columns := find_columns(items)):
        yield with_aligned_tables(items, sheet)
        return
    beside = {*columns.left, *columns.right}
    top = min(each.y for each in beside)
    text = "".join(each.text for each in items if isinstance(each, Line))
    for part in (
        [each for each in items if each not in beside and each.y < top],
        *(reversed(columns) if reads_leftwards(text) else columns),
        [each for each in items if each not in beside and each.y >= top],
    ):
        yield from _columns(part, sheet, depth - 1)
