"""The rows that carry a table on: a header above its first rule, or a last row with none below it."""

from bisect import bisect_right
from itertools import pairwise

from agent.tools.reading.pdf.cells import cells_by_row, gaps_between_columns
from agent.tools.reading.pdf.labels import CAPTION
from agent.tools.reading.pdf.shapes import Line, Sheet, rows_of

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
        if step > 3 or is_other_type or not columns or CAPTION.match(row[0].text):
            break
        filled |= columns
        waiting += row
        is_wrapped = waiting == row and step < 1.3 and (columns != {0} or not row[0].text[0].isupper())
        if len(columns) > 1 or (len(filled) > 1 and step < 0.8) or is_wrapped:
            taken, waiting = taken + waiting, []
        last = row[0]
    return taken


def _columns_of(row: list[Line], gaps: list[_Gap]) -> set[int]:
    """Empty if the row runs on through a gap with no more than an ordinary space, as prose does."""
    for line in row:
        spaces = [(a.right, b.left) for a, b in pairwise(line.words) if b.left - a.right > 0.33 * line.size]
        for low, high in gaps:
            is_open = any(start < high and low < end for start, end in spaces)
            if line.left < low and high < line.right and not is_open:
                return set()
    ends = [high for _, high in gaps]
    return {bisect_right(ends, word.right - 1) for line in row for word in line.words if word.text.strip()}
