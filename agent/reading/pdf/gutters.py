"""Finds the gap between two columns of text, and tells it from a gap between the cells of a table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from agent.reading.pdf.shapes import Item, Line, Table, drawn_in_turn, rows_of

_TALL = 8  # lines, which few cells have
_MOST_CANDIDATES = 12


class Columns(NamedTuple):
    left: list[Item]
    right: list[Item]


def find_columns(items: Sequence[Item]) -> Columns | None:
    """The tallest stretch of the page that has text side by side."""
    rows = rows_of(items)
    found = [
        each for x in _candidates(items) for clear in _clear_of(x, rows) for each in _columns_in(clear, x)
    ]
    return max(found, key=lambda columns: len(columns.left) + len(columns.right), default=None)


def is_running_text(column: Sequence[Item], at_least: int = _TALL) -> bool:
    """Most of its lines are long, and end only where the column does."""
    lines = [each for each in column if isinstance(each, Line)]
    if len(lines) < at_least:
        return False
    width = sorted(line.width for line in lines)[len(lines) * 9 // 10]
    full = [line for line in lines if line.width > max(0.75 * width, 9 * line.size)]
    return len(full) > 0.55 * len(lines)


def _candidates(items: Sequence[Item]) -> list[int]:
    """Just outside each edge that several lines share."""
    edges = Counter(round(each.left) - 2 for each in items) + Counter(round(each.right) + 2 for each in items)
    first, last = min(each.right for each in items), max(each.left for each in items)
    return [x for x, count in edges.most_common() if count > 1 and first < x < last][:_MOST_CANDIDATES]


def _clear_of(x: float, rows: list[list[Item]]) -> Iterator[list[list[Item]]]:
    crossed = {index for index, row in enumerate(rows) for each in row if each.left < x < each.right}
    edges = pairwise([-1, *sorted(crossed), len(rows)])
    return (rows[above + 1 : below] for above, below in edges if below > above + 1)


def _columns_in(rows: list[list[Item]], x: float) -> Iterator[Columns]:
    """Most producers draw a page column after column, and a table row after row. Some draw both by rows."""
    if not all(whole := _sides(rows, x)):
        return
    parts = [sides for part in drawn_in_turn(rows) if all(sides := _sides(part, x))]
    found = [sides for sides in parts if _were_drawn_as_columns(sides, is_alone=len(parts) == 1)]
    if sum(len(side) for sides in found for side in sides) < sum(map(len, whole)) / 2 and _is_prose(whole):
        found = [whole]
    yield from found


def _sides(rows: list[list[Item]], x: float) -> Columns:
    items = [each for row in rows for each in row]
    return Columns([each for each in items if each.left < x], [each for each in items if each.left >= x])


def _were_drawn_as_columns(sides: Columns, is_alone: bool) -> bool:
    order = sorted((each.drawn, index) for index, side in enumerate(sides) for each in side)
    crossings = sum(before[1] != after[1] for before, after in pairwise(order))
    if crossings > 3 + min(map(len, sides)) // 8:
        return False
    if any(is_running_text(side, 2 if is_alone else _TALL) for side in sides):
        return True
    if any(isinstance(each, Table) for side in sides for each in side):
        return True
    # What is left is lists side by side, unless they match row for row as a table drawn by columns does.
    fewer, more = sorted(({round(each.y) for each in side} for side in sides), key=len)
    is_matched = len(fewer & more) > 0.8 * len(fewer)
    return (len(more) >= 3 * _TALL and crossings == 1 and _are_lists(sides)) or (
        not is_matched and len(fewer) > 1 and (is_alone or len(more) >= _TALL)
    )


def _are_lists(sides: Columns) -> bool:
    return all(
        sum(isinstance(each, Line) and len(each.text) > 12 for each in side) > len(side) / 2 for side in sides
    )


def _is_prose(sides: Columns) -> bool:
    """Running text on both sides, in which most lines begin in mid-sentence."""
    return all(
        is_running_text(side, 4) and sum(map(_begins_in_mid_sentence, side)) > 0.6 * len(side)
        for side in sides
    )


def _begins_in_mid_sentence(item: Item) -> bool:
    return isinstance(item, Line) and item.text[0].isalpha() and not item.text[0].isupper()
