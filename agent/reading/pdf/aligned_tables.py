"""Finds the tables that have no rules, where several rows leave the same gaps."""

import re
from collections import Counter
from itertools import pairwise

from agent.reading.pdf.adjoining import with_adjoining_rows
from agent.reading.pdf.grid import table_of
from agent.reading.pdf.labels import CAPTION, LIST_MARK, SECTION_NUMBER
from agent.reading.pdf.lines import joined
from agent.reading.pdf.shapes import Item, Line, Sheet, Table, rows_of, usual_style

_FORMULA_FONT = re.compile("CM(MI|SY|EX)|Math|MT(MI|SY)|txsy|txmi", re.I)
_NUMBERED_FORMULA = re.compile(r"[=≤≥≈∝].* \([A-Z]?[\d.]+[a-z]?\)$")
_LEADERS = re.compile(r"(\. ?){5}")
_MOST_WRAPS = 6


def with_aligned_tables(items: list[Item], sheet: Sheet) -> list[Item]:
    """One column's items from the top down: its tables, and each other row as one line."""
    free = {each for each in items if isinstance(each, Line)}
    tables = [each for each in items if isinstance(each, Table)]
    rows = rows_of(each for each in items if isinstance(each, Line))
    start = 0
    while start < len(rows):
        aligned = [row for row in rows[start : _end_of_aligned(rows, start)] if row[0] in free]
        if rows[start][0] in free and _is_tabular(aligned, sheet):
            held = with_adjoining_rows([line for row in aligned for line in row], free, sheet)
            if table := table_of(held, sheet):
                tables.append(table)
                free -= set(held)
        start += 1
    lines = [joined(rest) for row in rows if (rest := [line for line in row if line in free])]
    found: list[Item] = [*tables, *lines]
    return sorted(found, key=lambda each: each.y)


def _end_of_aligned(rows: list[list[Line]], start: int) -> int:
    """Rows belong together for as long as they leave open a gap that the first one has."""
    gaps = {(before.right, after.left) for before, after in pairwise(rows[start])}
    size, end = max(line.size for line in rows[start]), start + 1
    for index in range(end, len(rows)):
        row = rows[index]
        for line in row:
            parts = [(low, min(high, line.left)) for low, high in gaps]
            parts += [(max(low, line.right), high) for low, high in gaps]
            gaps = {(low, high) for low, high in parts if high - low > size / 2}
        is_apart = row[0].y - rows[index - 1][0].y > 3.2 * size or row[0].size > 1.12 * size
        if (
            not gaps
            or is_apart
            or index - end > _MOST_WRAPS
            or (len(row) == 1 and CAPTION.match(row[0].text))
        ):
            break
        if len(row) > 1:
            end = index + 1
    return end


def _is_tabular(rows: list[list[Line]], sheet: Sheet) -> bool:
    """Lists, headings, formulas, code and loosely justified lines have gaps too."""
    divided = [row for row in rows if len(row) > 1]
    if len(divided) < 2 or (len(divided) == 2 and min(map(len, divided)) < 3):
        return False
    texts = [" ".join(line.text for line in row) for row in rows]
    words = [word for row in rows for line in row for word in line.words]
    pairs = [row for row in divided if len(row) == 2]
    widest = max(after.left - before.right for row in divided for before, after in pairwise(row))
    return not (
        not _line_up(divided)
        or sum(bool(LIST_MARK.fullmatch(mark.text)) for mark, _ in pairs) >= len(divided) / 2
        or (len(pairs) == len(divided) == 3 and all(map(SECTION_NUMBER.match, texts)) and "." in texts[-1])
        or sum(bool(_FORMULA_FONT.search(word.style.font)) for word in words) > len(words) / 2
        or any(_NUMBERED_FORMULA.search(text) or _LEADERS.search(text) for text in texts)
        or (all(word.style.is_fixed for word in words) and not usual_style(sheet.lines).is_fixed)
        or (len(divided) <= 3 and widest < 1.8 * rows[0][0].size)
    )


def _line_up(rows: list[list[Line]]) -> bool:
    """Most cells share their left, their middle or their right with another row's."""
    places = [(cell.left, (cell.left + cell.right) / 2, cell.right) for row in rows for cell in row[1:]]
    counts = Counter((side, round(x / 2)) for place in places for side, x in enumerate(place))
    shared = [
        place
        for place in places
        if any(
            sum(counts[side, round(x / 2) + off] for off in (-1, 0, 1)) > 1 for side, x in enumerate(place)
        )
    ]
    return len(shared) >= 0.6 * len(places)
