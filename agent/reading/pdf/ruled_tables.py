"""Finds the tables that stand between rules of one length."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from agent.reading.pdf.adjoining import with_adjoining_rows
from agent.reading.pdf.cells import cut_into_cells, gaps_between_columns
from agent.reading.pdf.grid import table_of
from agent.reading.pdf.gutters import find_columns, is_running_text
from agent.reading.pdf.labels import CAPTION, LIST_MARK
from agent.reading.pdf.shapes import Item, Line, Rule, Sheet, rows_of

_SLACK = 4  # points
_SHORTEST = 50
_MOST_RULES = 500


def with_ruled_tables(sheet: Sheet) -> list[Item]:
    lines, tables = sheet.lines, []
    for rules in _of_one_length(sheet.level_rules):
        left = min(rule.start for rule in rules) - _SLACK
        right = max(rule.end for rule in rules) + _SLACK
        near = [line for line in lines if line.left < right and line.right > left]
        for held in _ruled_off(rules, near, left, right, sheet):
            free = set(lines)
            held = with_adjoining_rows([each for each in held if each in free], free & set(near), sheet)
            if table := table_of(held, sheet):
                tables.append(table)
                free -= set(held)
                lines = [line for line in lines if line in free]
    return [*lines, *tables]


def _of_one_length(rules: list[Rule]) -> list[list[Rule]]:
    """The longest first, since a table has shorter ones within it."""
    groups: list[list[Rule]] = []
    for rule in sorted(rules, key=lambda rule: rule.start - rule.end)[:_MOST_RULES]:
        if group := next((group for group in groups if _is_like(rule, group[0])), None):
            group.append(rule)
        elif rule.end - rule.start > _SHORTEST:
            groups.append([rule])
    # A rule may leave out the first column, whose cell goes on below it.
    widened = [[*group, *(each for each in rules if _is_most_of(each, group[0]))] for group in groups]
    return [sorted(group) for group in widened if len(group) > 1]


def _is_like(rule: Rule, other: Rule) -> bool:
    return abs(rule.start - other.start) < _SLACK and abs(rule.end - other.end) < _SLACK


def _is_most_of(rule: Rule, whole: Rule) -> bool:
    left_out = rule.start - whole.start
    return abs(rule.end - whole.end) < 1 and _SLACK <= left_out < 0.3 * (whole.end - whole.start)


def _ruled_off(
    rules: list[Rule], lines: list[Line], left: float, right: float, sheet: Sheet
) -> Iterator[list[Line]]:
    def may_be_rows(strip: list[Line]) -> bool:
        return not strip or (
            all(left < each.left < each.right < right for each in strip) and _fits(strip, sheet)
        )

    strips = [[each for each in lines if top.at < each.y < foot.at] for top, foot in pairwise(rules)]
    for held in (list(run) for fits, run in groupby(strips, may_be_rows) if fits):
        divided = [index for index, strip in enumerate(held) if _is_divided(strip, sheet)]
        is_framed_code = len(rules) == 2 and all(line.style.is_fixed for line in held[0])
        if divided and not is_framed_code:
            yield [line for strip in held[divided[0] : divided[-1] + 1] for line in strip]


def _fits(strip: list[Line], sheet: Sheet) -> bool:
    """What lies between two tables, or between the rules at a page's head and foot, is not part of one."""
    rows = rows_of(strip)
    if any(CAPTION.match(row[0].text) and len(row) <= (2 if row is rows[0] else 1) for row in rows):
        return False
    if not _is_divided(strip, sheet):
        is_walled = any(rule.start < strip[0].y < rule.end for rule in sheet.upright_rules)
        return len(rows) <= 3 if is_walled else len(rows) == 1 and not strip[0].text.endswith((".", ":"))
    columns = find_columns(strip) if len(rows) > 10 else None
    return not (columns and any(is_running_text(side, 12) for side in columns))


def _is_divided(strip: list[Line], sheet: Sheet) -> bool:
    rows = [cut_into_cells(row, sheet) for row in rows_of(strip)]
    gaps = gaps_between_columns(rows)
    marks = [row[0].text for row in rows if len(row) > 1]
    is_list = len(gaps) == 1 and len(rows) > 1 and all(map(LIST_MARK.fullmatch, marks))
    crossing = sum(any(cell.left < x < cell.right for cell in row for x in gaps) for row in rows)
    return bool(gaps) and not is_list and (len(rows) < 6 or crossing < len(rows) / 2)
