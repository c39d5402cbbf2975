"""The rows that carry a table on: a header above its first rule, or a last row with none below it."""

import re
from bisect import bisect_right
from itertools import pairwise

from agent.reading.pdf.cells import cells_by_row, cut_at_gaps, gaps_between_columns
from agent.reading.pdf.labels import CAPTION
from agent.reading.pdf.shapes import Line, Sheet, rows_of

_GOES_ON = re.compile(r"continued (on|from)", re.IGNORECASE)
_Gap = tuple[float, float]


def with_adjoining_rows(held: list[Line], others: set[Line], sheet: Sheet) -> list[Line]:
    rows = cells_by_row(held, sheet)
    if not (middles := gaps_between_columns(rows)):
        return held
    edges = sorted(edge for row in rows for cell in row for edge in (cell.left, cell.right))
    gaps = [(edges[(index := bisect_right(edges, x)) - 1], edges[index]) for x in middles]
    outside = rows_of(sorted(others - set(held), key=lambda line: line.drawn))
    above = [row for row in reversed(outside) if row[0].y < rows[0][0].y]
    below = [row for row in outside if row[0].y > rows[-1][0].y]
    return [*_adjoining(rows[0][0], above, gaps), *held, *_adjoining(rows[-1][0], below, gaps)]


def _adjoining(edge: Line, outwards: list[list[Line]], gaps: list[_Gap]) -> list[Line]:
    taken: list[Line] = []
    waiting: list[Line] = []  # lone cells, which are notes or headings unless a fuller row comes
    last, filled = edge, set()
    for row in outwards:
        step, columns = abs(row[0].y - last.y) / edge.size, _columns_of(row, gaps)
        is_other_type = abs(row[0].size - edge.size) > 0.12 * edge.size
        if (
            step > 3
            or is_other_type
            or not columns
            or CAPTION.match(row[0].text)
            or _GOES_ON.search(row[0].text)
        ):
            break
        filled |= columns
        waiting += row
        is_wrapped = (
            waiting == row
            and step < 1.3
            and (columns != {0} or (row[0].y > edge.y and not row[0].text[0].isupper()))
        )
        if len(columns) > 1 or (len(filled) > 1 and step < 0.8) or is_wrapped:
            taken, waiting = taken + waiting, []
        last = row[0]
    return taken


def _columns_of(row: list[Line], gaps: list[_Gap]) -> set[int]:
    """Empty if the row runs on through a gap with no more than its usual space, as prose does."""
    middles, columns = [(low + high) / 2 for low, high in gaps], set()
    for line in row:
        spaces = [after.left - word.right for word, after in pairwise(line.words)]
        usual = min((space for space in spaces if space > 0.15 * line.size), default=0)
        wide = 0.33 * line.size if len(row) > 1 or len(spaces) < 3 else 1.3 * usual
        for cell in cut_at_gaps(line, wide):
            if any(cell.left < low and high < cell.right for low, high in gaps):
                return set()
            columns.add(bisect_right(middles, (cell.left + cell.right) / 2))
    return columns
