"""Rows as CSV or as a workbook, in which no cell can act as a formula."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

# What a spreadsheet can show as it was written. 1,831 stays text, since it may be 1.831.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,9})(?:\.(\d{1,5}))?")
# Where a cell could start, in any locale's idea of a separator, with a sign that is not just a number's.
_FORMULA_START = re.compile(r"""(^|;)(?![ "]*-\d+([.,]\d+)?%?(;|$))(?=[ "]*[=+\-@＝＋－＠])""")
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_WIDEST, _LONGEST = 50, 32_767  # characters: of a column, and of a cell in Excel


class Sheet(NamedTuple):
    name: str
    rows: Sequence[Sequence[str]]  # the first is the header


def as_csv(sheets: Sequence[Sheet]) -> str:
    """An empty row parts two tables. Excel reads UTF-8 only after a byte order mark."""
    stream = io.StringIO()
    rows = list(chain.from_iterable([(), *sheet.rows] for sheet in sheets))[1:]
    csv.writer(stream).writerows([_FORMULA_START.sub(r"\1'", _plain(cell)) for cell in row] for row in rows)
    return text if (text := stream.getvalue()).isascii() else f"\ufeff{text}"


def as_workbook(sheets: Sequence[Sheet]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.properties import PageSetupProperties

    book, wrapped, bold = Workbook(), Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    book.remove(book.worksheets[0])
    for name, rows in sheets:
        page = book.create_sheet(name)
        for x, column in enumerate(zip(*rows, strict=True), 1):
            page.column_dimensions[get_column_letter(x)].width = _width(column)
            for y, text in enumerate(column, 1):
                cell = page.cell(y, x)
                if number := _NUMBER.fullmatch(text):
                    cell.value, cell.number_format = (
                        float(text),
                        f"0.{'0' * len(number[1] or '')}".rstrip("."),
                    )
                elif text:
                    cell.value, cell.data_type = _plain(text)[:_LONGEST], "s"
                cell.alignment = wrapped
            page.cell(1, x).font = bold
        page.page_setup.orientation, page.page_setup.fitToHeight = "landscape", 0
        page.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        page.freeze_panes, page.auto_filter.ref = "B2", page.dimensions
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def _width(column: Sequence[str]) -> int:
    """A long header wraps."""
    return min(max(min(len(column[0]), _WIDEST // 2), *map(len, column[1:]), 0) + 3, _WIDEST)


def _plain(text: str) -> str:
    return _UNWRITABLE.sub(" ", text)
