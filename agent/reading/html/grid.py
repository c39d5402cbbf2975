"""Tells a table of data from one that only lays a page out, and finds the column of each cell."""

from collections.abc import Callable

from agent.reading.html.tree import Element, text_of

_WIDEST = 200
_LONGEST_CELL = 1500  # characters, in a table without headers
_LONGEST_VALUE = 100
_LONGEST_REPEAT = 200


def holds_data(table: Element) -> bool:
    rows = [_cells(row) for row in _rows(table)]
    if table.get("role") in ("presentation", "none"):
        return False
    if all(len(row) < 2 for row in rows):  # a box, unless it is a header over values
        tags = [cell.tag for row in rows for cell in row if len(text_of(cell)) <= _LONGEST_VALUE]
        is_column = len(rows) > 1 and tags == ["th", *["td"] * (len(rows) - 1)]
        return is_column and not table.xpath(".//td//*[self::a or self::table or self::ul]")
    if table.get("role") == "table" or any(cell.tag == "th" for row in rows for cell in row):
        return all(len(cell.text_content()) < 10 * _LONGEST_CELL for row in rows for cell in row)
    are_all_values = all(len(text_of(cell)) <= _LONGEST_VALUE for row in rows for cell in row)
    if are_all_values and sum(len(row) > 1 for row in rows) > 1 and table.find(".//h1") is None:
        return True
    is_a_frame = len(rows) == 1 or table.xpath(
        "boolean(.//table | .//pre | .//h1 | .//h2 | .//td[count(.//p) > 2])"
    )
    return not is_a_frame and all(len(text_of(cell)) < _LONGEST_CELL for row in rows for cell in row)


def is_table_of_data(element: Element) -> bool:
    """Beyond doubt, since it has headers."""
    return element.tag == "table" and bool(element.xpath("*/tr/th")) and holds_data(element)


def starts_with_headers(table: Element) -> bool:
    """Rather than with a title, even if only one of them has any text."""
    return any(len(cells := _cells(row)) > 1 and cells[-1].tag == "th" for row in _rows(table)[:1])


def grid(table: Element, read: Callable[[Element], str]) -> list[list[str]]:
    """A cell that spans rows, or heads several columns, is repeated: each row then stands alone."""
    rows = _rows(table)
    placed: list[dict[int, str]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left, cells = 0, _cells(row)
        for cell in cells:
            while left in placed[top]:
                left += 1
            text = read(cell)
            repeat = text if len(text) <= _LONGEST_REPEAT else "(as above)"
            width = _span(cell, "colspan", max(_WIDEST - left, 1))
            is_shared = cell.tag == "th" and len(cells) > 1
            for below in placed[top : top + _span(cell, "rowspan", len(rows) if left < _WIDEST else 1)]:
                below.update(dict.fromkeys(range(left, left + width), repeat if is_shared else ""))
                below[left] = repeat
            placed[top][left] = text
    if len(table.xpath("thead/tr")) == 2 and not any(
        placed[0].get(at) for at, text in placed[1].items() if text
    ):
        # pandas puts the name of its index on a row of its own, below the names of the columns.
        placed[0] |= {at: text for at, text in placed.pop(1).items() if text}
    return [[row.get(index, "") for index in range(max(row, default=-1) + 1)] for row in placed]


def _rows(table: Element) -> list[Element]:
    return [row for path in ("thead/tr", "tr | tbody/tr", "tfoot/tr") for row in table.xpath(path)]


def _cells(row: Element) -> list[Element]:
    return list(row.iterchildren("td", "th"))


def _span(cell: Element, attribute: str, most: int) -> int:
    value = cell.get(attribute, "").strip()[:6]
    return min(int(value) or most, most) if value.isdecimal() else 1
