"""One cell of a sheet: its value, and the text that its format and its fonts make of that."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from agent.reading.document import visible
from agent.reading.formats.excel.values import is_date, moment, serial, shown
from agent.reading.formats.office import attribute, drawn, is_on
from agent.reading.raised import shifted
from agent.reading.table import Cell

# The formats that a file names only by number. Those of dates and money depend on the reader's region.
_BUILT_IN = {
    **dict(enumerate(("General", "0", "0.00", "#,##0", "#,##0.00"))),
    **dict(enumerate(("0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??"), 9)),
    **dict.fromkeys((14, 15, 16, *range(27, 32), 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict(enumerate(("mmm yyyy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", "yyyy-mm-dd h:mm"), 17)),
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict(enumerate(("h:mm", "h:mm:ss"), 32)),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"), 45)),
}
_MOST_REMEMBERED = 10_000
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")


class _Font(NamedTuple):
    name: str = ""
    shift: str = ""
    is_struck: bool = False

    def draw(self, text: str, before: str = "") -> str:
        text = drawn(text, self.name)
        if self.shift in ("superscript", "subscript"):
            text = shifted(text, before, is_raised=self.shift == "superscript")
        return f"~~{text}~~" if self.is_struck and text.strip() else text


class _Style(NamedTuple):
    number_format: str = "General"
    font: _Font = _Font()
    is_white_on_white: bool = False


_PLAIN = _Style()
_Runs = list[tuple[str, _Font | None]]  # one with no font has its cell's


class Cells:
    def __init__(self, book: Any, styles: Any, strings: Any) -> None:
        self._is_1904 = attribute(book.find("{*}workbookPr"), "date1904") in ("1", "true")
        # Some programs write a zero for each formula, and ask Excel to calculate them all on opening.
        self._doubts_zeros = attribute(book.find("{*}calcPr"), "fullCalcOnLoad") in ("1", "true")
        self._styles = {str(index): style for index, style in enumerate(_styles(styles))}
        self._read = lru_cache(_MOST_REMEMBERED)(self._read_stored)  # a column repeats its values
        self._strings = [_runs(each) for each in strings.iterfind("{*}si")]

    def read(self, cell: Any) -> Cell | None:
        """None if it is empty. A cell whose format hides it has a value, and no text."""
        parts = {each.tag.rpartition("}")[2]: each for each in cell}
        kind, stored = cell.get("t", "n"), parts["v"].text or "" if "v" in parts else ""
        if "f" in parts and kind == "n" and (not stored or (self._doubts_zeros and stored == "0")):
            return Cell(text := f"={parts['f'].text or ''} (not calculated)", text)
        if "is" in parts:
            return _text_cell(_runs(parts["is"]), self._styles.get(cell.get("s", "0"), _PLAIN))
        return self._read(kind, stored, cell.get("s", "0")) if stored else None

    def is_white_on_white(self, cell: Any) -> bool:
        return self._styles.get(cell.get("s", "0"), _PLAIN).is_white_on_white

    def _read_stored(self, kind: str, stored: str, style_number: str) -> Cell | None:
        style = self._styles.get(style_number, _PLAIN)
        if kind == "b":
            return Cell(text := "TRUE" if stored in ("1", "true") else "FALSE", text)
        if kind not in ("n", "d"):
            return _text_cell(self._strings[int(stored)] if kind == "s" else [(stored, None)], style)
        number = float(stored) if kind == "n" else serial(stored, self._is_1904)
        day = moment(number, self._is_1904) if is_date(style.number_format) else ""
        return Cell(style.font.draw(shown(number, style.number_format, self._is_1904)), day or number)


def _text_cell(runs: _Runs, style: _Style) -> Cell | None:
    if not (written := _drawn(runs, style.font)):
        return None
    return Cell(text := shown(written, style.number_format), text or written)


def _styles(styles: Any) -> list[_Style]:
    own = {int(each.get("numFmtId")): each.get("formatCode") for each in styles.iterfind("{*}numFmts/*")}
    fonts, fills = (
        dict(enumerate(styles.iterfind("{*}fonts/*"))),
        dict(enumerate(styles.iterfind("{*}fills/*"))),
    )
    found = []
    for each in styles.iterfind("{*}cellXfs/*"):
        font, fill = fonts.get(int(each.get("fontId", 0))), fills.get(int(each.get("fillId", 0)))
        is_bare = fill is None or not fill.xpath(
            "*[@patternType != 'none'] | *[local-name() = 'gradientFill']"
        )
        number_format = (_BUILT_IN | own).get(int(each.get("numFmtId", 0)), "General")
        found.append(_Style(number_format, _font(font) or _Font(), is_bare and _is_white(font)))
    return found


def _is_white(font: Any) -> bool:
    colour = None if font is None else font.find("{*}color")
    is_white = attribute(colour, "rgb")[-6:].upper() == "FFFFFF" or attribute(colour, "theme") == "0"
    return is_white and not float(attribute(colour, "tint") or 0)


def _font(font: Any) -> _Font | None:
    if font is None:
        return None
    name = attribute(font.find("{*}name")) or attribute(font.find("{*}rFont"))
    return _Font(name, attribute(font.find("{*}vertAlign")), is_on(font.find("{*}strike")))


def _runs(string: Any) -> _Runs:
    """Without the phonetic guide that Japanese text carries."""
    runs = [(each.findtext("{*}t", ""), _font(each.find("{*}rPr"))) for each in string.iterchildren("{*}r")]
    return [(string.findtext("{*}t", ""), None), *runs]


def _drawn(runs: _Runs, cells_font: _Font) -> str:
    text = ""
    for words, font in runs:
        text += (font or cells_font).draw(_ESCAPED.sub(lambda code: chr(int(code[1], 16)), words), text)
    return visible(text).strip()
