"""Finds the table in a sheet: its header, and its rows without the titles, totals and notes around them."""

import re
from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

from agent.reading.table import EMPTY, Cell, Sheet, count_titles
from agent.tools.sql.columns import Column, Habits, is_figure, is_missing, typed

_SAMPLE = 50  # rows
_WIDEST = 1000  # columns; SQLite takes twice as many, and each may get a second
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|summe|gesamt|totale?|totaal|итого|合计|合計|总计):?", re.I)
_STATISTIC = re.compile(r"(mean|average|median|std\.? ?dev\.?):?", re.I)
_NOTE = re.compile(r"(sources?|notes?|exported|generated)\b.|[*†©#]|(\S+ ){4}", re.I)
_UNIT = re.compile(r"[^\d<>≤≥].{0,14}")
_DATED = re.compile(r"\b(date|day|datum)\b", re.I)
_YEAR = re.compile(r"(1[89]|20)\d\d")

Row = list[Cell]


class Table(NamedTuple):
    columns: dict[str, Column]
    around: list[str]  # the lines above and below it
    notes: list[str]


def table_in(sheet: Sheet) -> Table:
    rows = [row for row in sheet.rows if any(cell.text.strip("-–—=_ ") for cell in row)]
    if not rows:
        return Table({}, [], [])
    width = max(map(_filled, rows[:_SAMPLE]))
    start = count_titles([[cell.text for cell in row] for row in rows[:_SAMPLE]])
    while _is_preamble(rows[start], width):
        start += 1
    names, rows, above = *_header(rows[start:]), rows[:start]
    units = rows.pop(0) if _are_units(rows) else []
    below = _pop_closing(rows, width)
    rows = [row for row in rows if [cell.text for cell in row] != names]  # a header repeated on each page
    used = sorted({at for row in rows for at, cell in enumerate(row) if cell.text} | {*_named(names)})
    notes = [f"This is not among its rows: {_line(row)[:200]}" for row in below]
    if totals := sum(bool(_TOTAL.fullmatch(_label(row))) for row in rows):
        notes.append(f"{totals:,} of its rows are labelled as totals. Leave them out of a sum.")
    if used[_WIDEST:]:
        notes.append(f"Only its first {_WIDEST:,} columns can be queried.")
    habits = Habits.of((cell for row in rows[:1000] for cell in row), sheet.separator)
    columns: dict[str, Column] = {}
    taken = Counter[str]()
    for number, at in enumerate(used[:_WIDEST], 1):
        cells = [row[at] if at < len(row) else EMPTY for row in rows]
        name = _unique(" ".join("".join(names[at : at + 1]).split()) or f"column{number}", taken)
        column = typed(cells, habits)
        if at < len(units) and units[at].text:
            column = column._replace(unit=units[at].text)
        if _DATED.search(name) and column.type == "INTEGER" and _are_day_counts(column):
            column = column._replace(
                doubt="may be dates as Excel counts them: date('1899-12-30', n || ' days')"
            )
        columns[name] = column
        if column.has_strays:
            written = Column("TEXT", [cell.text or None for cell in cells])
            columns[_unique(f"{name} as written", taken)] = written
    return Table(columns, [*map(_line, above)], notes)


def _is_preamble(row: Row, width: int) -> bool:
    """Such as "Station: | Mill", above a table that is much wider."""
    return _filled(row) < width and (_filled(row) <= width / 2 or _label(row).endswith(":"))


def _header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    first, rest = rows[0], rows[1:]
    names = [cell.text for cell in first]
    figures = [cell.text for cell in first if is_figure(cell) and not cell.text[-1:].isalpha()]
    if len(figures) == _filled(first) and not all(map(_YEAR.fullmatch, figures)):
        return [], rows  # it has none
    has_groups = len(set(filter(None, names))) < max(map(len, rows[:2]))
    if has_groups and rest[1:] and not any(map(is_figure, rest[0])) and any(map(is_figure, rest[1])):
        below = [cell.text for cell in rest[0]]
        if len(set(filter(None, names))) < _filled(first) or len(set(filter(None, below))) < _filled(rest[0]):
            return _joined(names, below), rest[1:]
    return names, rest


def _are_units(rows: list[Row]) -> bool:
    """A first row of short words, each over a column of figures. NA over them is a row with no values."""
    if len(rows) < 3:
        return False
    figures = [at for at, cell in enumerate(rows[1]) if is_figure(cell)]
    over = [cell for at, cell in enumerate(rows[0]) if at in figures and not is_missing(cell)]
    labels = [cell.text for at, cell in enumerate(rows[0]) if at not in figures and not is_missing(cell)]
    is_unlabelled = all(label[0] in "([" for label in labels) and len(rows[0]) > 1
    return (
        bool(over)
        and not any(map(is_figure, over))
        and all(_UNIT.fullmatch(cell.text) for cell in over)
        and (is_unlabelled or len(over) > 1)
    )


def _are_day_counts(column: Column) -> bool:
    return all(30_000 < float(value) < 60_000 for value in column.values if value is not None)


def _joined(groups: list[str], names: list[str]) -> list[str]:
    """A header of two rows, such as Treated over Mean and SD."""
    joined, group = [], ""
    for above, name in zip_longest(groups, names, fillvalue=""):
        group = above or group
        joined.append(" ".join(dict.fromkeys(filter(None, (group, name)))) if name else above)
    return joined


def _pop_closing(rows: list[Row], width: int) -> list[Row]:
    """A total would be counted twice. One that is among others like it is a category."""
    labels, closing = Counter(map(_label, rows)), list[Row]()
    while len(rows) > 1:
        label, is_alone = _label(rows[-1]), _filled(rows[-1]) == 1
        is_all_figures = sum(map(is_figure, rows[-1])) == _filled(rows[-1]) - 1
        is_total = _TOTAL.fullmatch(label) or (_STATISTIC.fullmatch(label) and is_all_figures)
        if not ((is_total and labels[label] == 1) or (is_alone and width > 1 and _NOTE.match(label))):
            break
        closing.insert(0, rows.pop())
    return closing


def _unique(name: str, taken: Counter[str]) -> str:
    """SQLite ignores their case."""
    taken[name.lower()] += 1
    return name if taken[name.lower()] == 1 else _unique(f"{name} {taken[name.lower()]}", taken)


def _named(names: list[str]) -> list[int]:
    return [at for at, name in enumerate(names) if name]


def _filled(row: Row) -> int:
    return sum(bool(cell.text) for cell in row)


def _label(row: Row) -> str:
    return next(cell.text for cell in row if cell.text)


def _line(row: Row) -> str:
    return " | ".join(" ".join(cell.text.split()) for cell in row if cell.text)
