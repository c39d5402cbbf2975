"""Text selection in a document. Textual only compares a selection's `y`, so a whole place is packed in it."""

import re
import sys

from rich.cells import cell_len
from textual.geometry import Offset
from textual.selection import Selection

from tui.transcript.document import Document, Position, Row
from tui.transcript.lines import Line, between

_BASE = 1 << 20


def packed(place: Position) -> int:
    return (place.section * _BASE + place.block) * _BASE + place.row


def _unpacked(y: int) -> Position:
    rest, row = divmod(y, _BASE)
    return Position(*divmod(rest, _BASE), row)


def selected_range(selection: Selection | None, place: Position) -> tuple[int, int] | None:
    """The characters of one row that are selected."""
    span = selection.get_span(packed(place)) if selection else None
    return span and (span[0], sys.maxsize if span[1] == -1 else span[1])


def selected_text(document: Document, selection: Selection) -> str:
    """The text without decoration, and with wrapped rows joined again."""
    parts: list[str] = []
    for place, _, line in document.rows_from(_unpacked(selection.start.y) if selection.start else Position()):
        if (span := selected_range(selection, place)) is None:
            break
        parts += "".join(each.text for each in between(line.spans, *span) if each.copied), line.ending
    return "".join(parts[:-1])


def character_at(line: Line, cell: int) -> int:
    """The index of the character in a cell; past the last one if there is none."""
    text = line.text
    if cell < 0:
        return len(text)
    return next((index for index in range(len(text)) if cell_len(text[: index + 1]) > cell), len(text))


def word_at(row: Row, index: int) -> Selection | None:
    y = packed(row.place)
    for word in re.finditer(r"\S+", row.line.text):
        if word.start() <= index < word.end():
            return Selection(Offset(word.start(), y), Offset(word.end(), y))
    return None
