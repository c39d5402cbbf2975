"""An Excel workbook: a table for each sheet, with values as Excel shows them."""

import re
import warnings
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.utils import range_boundaries

from agent.errors import ToolError
from agent.reading.document import Document, with_notes
from agent.reading.formats.archive import Parts, repack
from agent.reading.formats.excel_values import shown
from agent.reading.table import markdown_table

_MOST_CHARACTERS = 50_000_000  # a small file can repeat one long text, or span billions of empty cells
_NEVER_CALCULATED = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")
_ZERO_OR_NEVER_CALCULATED = re.compile(rb"</f>(<v ?/>|<v>0?</v>)?</c>")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_LONGEST_REPEAT = 200
_MOST_REPEATS = 1000


def read_excel(parts: Parts) -> Document:
    warnings.filterwarnings("ignore", module="openpyxl")  # about features that saving would lose
    values = _workbook(parts, data_only=True)
    # Some programs write a zero for each formula, and ask Excel to calculate them all on opening.
    doubts_zeros = b'fullCalcOnLoad="1"' in parts["xl/workbook.xml"]
    sign = _ZERO_OR_NEVER_CALCULATED if doubts_zeros else _NEVER_CALCULATED
    is_stale = any(sign.search(parts[name]) for name in parts if name.startswith("xl/worksheets"))
    formulas = _workbook(parts, data_only=False) if is_stale else None
    sections, room = [], _MOST_CHARACTERS
    for sheet in values.worksheets:
        rows = []
        for row in _rows(sheet, formulas and formulas[sheet.title], doubts_zeros):
            rows.append(row)
            if (room := room - 1 - 3 * len(row) - sum(map(len, row))) < 0:
                raise ToolError(f"This Excel file's tables pass the limit of {_MOST_CHARACTERS // 10**6} MB.")
        _repeat_merged(rows, parts[sheet._worksheet_path])
        if table := markdown_table(rows):
            sections.append(
                f"## {sheet.title}{'' if sheet.sheet_state == 'visible' else ' (hidden)'}\n\n{table}"
            )
    if comments := _comments(parts):
        sections.append("## Comments on cells\n\n" + "\n".join(comments))
    has_drawings = any(name.startswith(("xl/charts/", "xl/media/")) for name in parts)
    notes = ["Its charts and pictures are not read."] if has_drawings else []
    return Document("", with_notes("\n\n".join(sections), notes))


def _workbook(parts: Parts, data_only: bool) -> Any:
    book = openpyxl.load_workbook(repack(parts), read_only=True, data_only=data_only, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # programs state them wrongly, and rows beyond them would be lost
    return book


def _rows(sheet: Any, formulas: Any, doubts_zeros: bool) -> Iterator[list[str]]:
    """A formula that a program wrote has no value until Excel opens it, so the formula stands in."""
    for row, written in zip(sheet.rows, formulas.rows if formulas else repeat(()), strict=False):
        texts = ["" if cell.value is None else shown(cell.value, cell.number_format or "") for cell in row]
        for index, (cell, source) in enumerate(zip(row, written, strict=False)):
            lacks_value = cell.value is None or (doubts_zeros and cell.value == 0)
            if source.data_type == "f" and cell.data_type == "n" and lacks_value:
                texts[index] = f"{getattr(source.value, 'text', source.value)} (not calculated)"
        yield texts


def _repeat_merged(rows: list[list[str]], xml: bytes) -> None:
    """A label merged down a column is repeated, so that each row stands alone."""
    for area in _MERGED.findall(xml):
        left, top, _, bottom = range_boundaries(area.decode())
        label = "".join(rows[top - 1][left - 1 : left]) if top <= len(rows) else ""
        for row in rows[top : min(bottom, top + _MOST_REPEATS)]:
            if len(row) >= left and any(row) and not row[left - 1] and len(label) <= _LONGEST_REPEAT:
                row[left - 1] = label


def _comments(parts: Parts) -> list[str]:
    return [
        f"- {each.get('ref')}: {' '.join(''.join(each.itertext()).split())}"
        for name in parts
        if name.startswith("xl/comments") and name.endswith(".xml")
        for each in etree.fromstring(parts[name]).iter("{*}comment")
    ]
