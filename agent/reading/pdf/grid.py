"""The lines of a table into rows of cells, with each wrapped cell whole again."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise

from agent.reading.pdf.cells import cells_by_row, gaps_between_columns
from agent.reading.pdf.direction import reads_leftwards
from agent.reading.pdf.lines import joined
from agent.reading.pdf.shapes import Line, Rule, Sheet, Table, drawn_in_turn
from agent.reading.wrapping import BROKEN, unwrapped

_FIGURE = re.compile(r"[-−–+<>≤≥~$€£ ]*\d[\d.,]*\W*(\^\S+|[±(\[][^a-zA-Z]*)?")
_MOST_COLUMNS = 60


@dataclass(slots=True)
class _Printed:
    """One baseline of a table. A row takes several where a cell wraps."""

    cells: dict[int, Line]
    y: float
    size: float
    is_under_rule: bool = False


def table_of(lines: list[Line], sheet: Sheet) -> Table | None:
    pieces = cells_by_row(lines, sheet)
    gaps = gaps_between_columns(pieces)
    if not 0 < len(gaps) < _MOST_COLUMNS:
        return None
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    rules = [rule for rule in sheet.level_rules if rule.start < right and rule.end > left]
    printed = [_Printed(_by_column(row, gaps), row[0].y, max(cell.size for cell in row)) for row in pieces]
    for above, below in pairwise(printed):
        between = [rule for rule in rules if above.y < rule.at < below.y]
        below.is_under_rule = any(rule.end - rule.start > 0.7 * (right - left) for rule in between)
    depth = _header_depth(printed)
    is_leftwards = reads_leftwards("".join(line.text for line in lines))
    body = _rows(printed[depth:], key_column=len(gaps) if is_leftwards else 0)
    cells = [_header(printed[:depth], gaps, rules)] if depth else []
    cells += [[_text(row, column) for column in range(len(gaps) + 1)] for row in body]
    if sum(sum(map(bool, row)) > 1 for row in cells) < 2:
        return None
    cells = [row[::-1] for row in cells] if is_leftwards else cells
    drawn = min(line.drawn for line in lines)
    return Table(cells, left, right, printed[0].y, printed[0].size, drawn, printed[-1].y)


def _by_column(row: list[Line], gaps: list[float]) -> dict[int, Line]:
    columns: dict[int, list[Line]] = {}
    for cell in row:
        columns.setdefault(bisect_right(gaps, cell.left), []).append(cell)
    return {column: joined(cells) for column, cells in columns.items()}


def _text(row: list[_Printed], column: int) -> str:
    return unwrapped(each.cells[column].text for each in row if column in each.cells)


def _header_depth(printed: list[_Printed]) -> int:
    """The lines above the first rule, unless they hold figures as the rows below do."""
    depth = next((index for index, each in enumerate(printed[:7]) if each.is_under_rule), 0)
    has_figures = any(_stacks_figures(above, below) for above, below in pairwise(printed[:depth]))
    return 0 if has_figures else depth


def _header(printed: list[_Printed], gaps: list[float], rules: list[Rule]) -> list[str]:
    """A heading over several columns is repeated in each, so that every column has its whole name."""
    names: list[list[str]] = [[] for _ in range(len(gaps) + 1)]
    for row, following in zip(printed, [*printed[1:], None], strict=True):
        for cell in row.cells.values():
            crossed = range(bisect_right(gaps, cell.left), bisect_right(gaps, cell.right) + 1)
            for column in (following and _underlined(cell, row, following, rules)) or crossed:
                names[column].append(cell.text)
    return [unwrapped(name) for name in names]


def _underlined(cell: Line, row: _Printed, following: _Printed, rules: list[Rule]) -> list[int]:
    """The columns that a short rule under this heading alone takes in."""

    def along(rule: Rule, printed: _Printed) -> dict[int, Line]:
        cells = printed.cells.items()
        return {n: each for n, each in cells if rule.start < (each.left + each.right) / 2 < rule.end}

    own = (rule for rule in rules if row.y < rule.at < following.y and [*along(rule, row).values()] == [cell])
    return next((list(along(rule, following)) for rule in own), [])


def _rows(printed: list[_Printed], key_column: int) -> list[list[_Printed]]:
    drops = [below.y - above.y for above, below in pairwise(printed)]
    has_rules = any(each.is_under_rule for each in printed[1:])
    interleaved = _interleaved(printed)
    rows = [printed[:1]]
    for index, (above, below) in enumerate(pairwise(printed), 1):
        drop, row = drops[index - 1], rows[-1]
        is_tight = drop < min(1.5 * below.size, 1.1 * max(min(drops), 1.15 * below.size))
        if below.is_under_rule or any(_stacks_figures(each, below) for each in row):
            goes_on = False
        elif index in interleaved or drop < 0.8 * below.size:
            goes_on = True
        elif key_column not in below.cells:
            goes_on = (
                (is_tight or has_rules)
                if len(below.cells) == 1
                else is_tight and _reads_on(above, below, below.cells)
            )
        else:
            is_shorter = len(below.cells) < len({column for each in row for column in each.cells})
            goes_on = is_tight and is_shorter and _reads_on(above, below, [key_column])
        if goes_on:
            row.append(below)
        else:
            rows.append([below])
    return rows


def _interleaved(printed: list[_Printed]) -> set[int]:
    """The lines that were drawn before the ones above them were finished, as a wrapped cell's are."""
    parts = list(drawn_in_turn([list(each.cells.values()) for each in printed]))
    full = sum(len(each.cells) >= len(printed[0].cells) for each in printed)
    if len(parts) == 1 and full > 0.7 * len(printed):  # it was drawn column by column
        return set()
    return set(range(1, len(printed))) - set(accumulate(map(len, parts)))


def _stacks_figures(above: _Printed, below: _Printed) -> bool:
    return any(
        _FIGURE.fullmatch(cell.text) and column in above.cells and _FIGURE.fullmatch(above.cells[column].text)
        for column, cell in below.cells.items()
    )


def _reads_on(above: _Printed, below: _Printed, columns: Iterable[int]) -> bool:
    if not below.cells.keys() <= above.cells.keys():
        return False
    return any(
        start.endswith((BROKEN, ",", "-")) or rest[0] == "(" or (rest[0].islower() and " " in start)
        for start, rest in ((above.cells[column].text, below.cells[column].text) for column in columns)
    )
