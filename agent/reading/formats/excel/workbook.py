"""A workbook's sheets, without what is hidden in them.

The XML is read here, because openpyxl streams a sheet without its hidden rows or its cells' runs of text.
"""

import io
import re
from collections.abc import Iterator
from functools import cache
from string import digits
from typing import Any

from lxml import etree

from agent.errors import ToolError
from agent.reading.formats.archive import Parts
from agent.reading.formats.excel.cells import Cells
from agent.reading.formats.office import attribute, parse, related
from agent.reading.table import EMPTY, Cell, Sheet, Sheets

_BOOK = "xl/workbook.xml"
_MOST_CHARACTERS = 50_000_000  # a small file can repeat one long text, or span billions of empty cells
_LONGEST_REPEAT = 200
_MOST_REPEATS = 1000
_WIDEST = 16_384
_PLACE = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")
_THREAD_PREAMBLE = re.compile(r"^.{0,60}\[Threaded comment\].*?Comment: ")
_NOT_READ = {
    ("xl/charts/", "xl/media/"): "Its charts and pictures are not read.",
    ("xl/ctrlProps/", "xl/activeX/"): "Its tick boxes and other controls are not read.",
    ("xl/embeddings/", "xl/diagrams/"): "Its embedded objects and diagrams are not read.",
}


def read_workbook(parts: Parts) -> Sheets:
    book, targets = parse(parts[_BOOK]), related(parts, _BOOK)
    by_kind = {kind: parts.get(name) for kind, name in targets.values()}
    cells = Cells(book, parse(by_kind.get("styles")), parse(by_kind.get("sharedStrings")))
    notes = [note for starts, note in _NOT_READ.items() if any(name.startswith(starts) for name in parts)]
    sheets, room = [], _MOST_CHARACTERS
    for listed in book.iterfind("{*}sheets/*"):
        title, (kind, name) = listed.get("name"), targets[attribute(listed, "id")]
        if listed.get("state", "visible") != "visible":
            notes.append(f"The hidden sheet “{title}” is left out.")
        elif kind == "worksheet":
            grid, rows = _Grid(parts[name], cells), []
            for row in grid.rows():
                rows.append(row)
                if (room := room - 1 - 3 * len(row) - sum(len(cell.text) for cell in row)) < 0:
                    raise ToolError(
                        f"This Excel file's tables pass the limit of {_MOST_CHARACTERS // 10**6} MB."
                    )
            omissions = [f"In “{title}”, {omission}." for omission in grid.omissions()]
            sheets.append(Sheet(title, rows, list(_remarks(parts, name, grid)), omissions))
    return Sheets(sheets, notes)


class _Grid:
    def __init__(self, xml: bytes, cells: Cells) -> None:
        self._cells: dict[int, dict[int, Cell]] = {}  # by row and column, which count from 1
        self._hidden_rows: set[int] = set()
        self._hidden_columns: set[int] = set()
        self._has_rules = b"conditionalFormatting" in xml
        is_painted = self._has_rules or b"tablePart " in xml  # so white text may stand on a colour
        top, tags = 0, ("{*}col", "{*}row", "{*}mergeCell")
        for _, element in etree.iterparse(io.BytesIO(xml), tag=tags, resolve_entities=False):
            match etree.QName(element).localname:
                case "col" if _is_hidden(element, "width"):
                    first, last = int(element.get("min")), min(int(element.get("max")), _WIDEST)
                    self._hidden_columns.update(range(first, last + 1))
                case "row" if len(element) or element.get("r"):
                    top = int(float(element.get("r", top + 1)))
                    self._read_row(element, top, cells, is_painted)
                case "mergeCell":
                    self._merge(*map(_place, element.get("ref").partition(":")[::2]))
            element.clear()

    def rows(self) -> Iterator[list[Cell]]:
        used = sorted({left for row in self._cells.values() for left in row} - self._hidden_columns)
        for top, row in sorted(self._cells.items()):
            if top not in self._hidden_rows:
                last = max(row)
                yield [
                    cell if (cell := row.get(left, EMPTY)).text else EMPTY for left in used if left <= last
                ]

    def hides(self, place: str) -> bool:
        top, left = _place(place)
        return top in self._hidden_rows or left in self._hidden_columns

    def omissions(self) -> Iterator[str]:
        counts = {
            "row": len(self._hidden_rows & set(self._cells)),
            "column": len(self._hidden_columns & {left for row in self._cells.values() for left in row}),
            # A format such as `0;-0;` only spares the reader the zeros.
            "cell": sum(
                bool(cell.value) for row in self._cells.values() for cell in row.values() if not cell.text
            ),
        }
        if hidden := [
            f"{count:,} hidden {what}{'s' if count > 1 else ''}" for what, count in counts.items() if count
        ]:
            yield f"{' and '.join(hidden)} {'is' if sum(counts.values()) == 1 else 'are'} left out"
        if self._has_rules:
            yield "conditional formatting, such as colours and icons, is not shown"

    def _read_row(self, element: Any, top: int, cells: Cells, is_painted: bool) -> None:
        if _is_hidden(element, "ht"):
            self._hidden_rows.add(top)
        left = 0
        for each in element.iterchildren("{*}c"):
            left = _column(place.rstrip(digits)) if (place := each.get("r")) else left + 1
            if len(each) and (cell := cells.read(each)):
                is_unseen = not is_painted and cells.is_white_on_white(each)
                self._cells.setdefault(top, {})[left] = cell._replace(text="") if is_unseen else cell

    def _merge(self, start: tuple[int, int], end: tuple[int, int]) -> None:
        """A label that is merged down, or over headers, is repeated, so that each cell has its own."""
        (top, left), (bottom, right) = start, end
        label = self._cells.get(top, {}).get(left, EMPTY)
        if len(label.text) > _LONGEST_REPEAT:
            label = EMPTY
        for number in range(top, min(bottom, top + _MOST_REPEATS) + 1):
            row = self._cells.get(number, {})
            for covered in [each for each in row if left <= each <= right and (number, each) != start]:
                row[covered] = EMPTY
            if number > top and any(cell.text for cell in row.values()):
                # A sum must count a merged number once.
                row[left] = label if isinstance(label.value, str) else label._replace(value=None)
        below = self._cells.get(bottom + 1, {})
        headed = [
            each for each, cell in below.items() if left <= each <= right and isinstance(cell.value, str)
        ]
        if isinstance(label.value, str) and len(headed) > 1 and len(self._cells[top]) > 1:
            self._cells[top].update(dict.fromkeys(headed, label))


def _is_hidden(element: Any, size: str) -> bool:
    return element.get("hidden") in ("1", "true") or not float(element.get(size, 1))


def _place(reference: str) -> tuple[int, int]:
    return (int(found[2]), _column(found[1])) if (found := _PLACE.match(reference)) else (0, 0)


@cache
def _column(letters: str) -> int:
    return _column(letters[:-1]) * 26 + ord(letters[-1]) - ord("A") + 1 if letters else 0


def _remarks(parts: Parts, sheet: str, grid: _Grid) -> Iterator[str]:
    for kind, name in related(parts, sheet).values():
        if kind == "comments":
            for each in parse(parts.get(name)).iter("{*}comment"):
                if not grid.hides(each.get("ref")):
                    yield f"Comment on {each.get('ref')}: {_THREAD_PREAMBLE.sub('', _words(each))}"
        elif kind == "drawing":
            for shape in parse(parts.get(name)).iter("{*}sp"):
                is_hidden = attribute(shape.find(".//{*}cNvPr"), "hidden") in ("1", "true")
                if not is_hidden and (words := " ".join(map(_words, shape.iter("{*}p"))).strip()):
                    yield f"Text box: {words}"


def _words(element: Any) -> str:
    return " ".join("".join(element.itertext("{*}t", with_tail=False)).split())
