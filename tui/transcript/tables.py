"""Fits a table to the width: by wrapping its widest columns or, failing that, as one record a row."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len

from agent.text.terms import UNSPACED
from tui.transcript.lines import BLANK, Line, Span, under, wrap

Cell = Sequence[Span]
_GAP = 3
_NARROWEST = 8
_COMFORTABLE = 20
_TALLEST = 4  # lines, of a cell in a column that is narrower than is comfortable
_BREAKABLE = re.compile(rf"https?://\S+|[{UNSPACED}]")


def table_lines(rows: list[list[Cell]], alignments: list[str], width: int) -> list[Line]:
    """The first row is the header."""
    columns = [["".join(span.text for span in cell) for cell in column] for column in zip(*rows, strict=True)]
    natural = [max(2, *map(cell_len, column)) for column in columns]
    least = [min(need, _least(column)) for need, column in zip(natural, columns, strict=True)]
    room = width - _GAP * (len(natural) - 1)
    if sum(least) > room:
        return _records(rows, width)
    widths = _shared_out(least, natural, room)
    rule = Line((Span((" " * _GAP).join("─" * each for each in widths), "rule"),))
    lines = [*_row([under(cell, "strong") for cell in rows[0]], widths, alignments), rule]
    body = [_row(row, widths, alignments) for row in rows[1:]]
    gap = [BLANK] if any(len(row) > 1 for row in body) else []
    for index, row in enumerate(body):
        lines += gap + row if index else row
    return lines


def _least(column: list[str]) -> int:
    """The width at which no word is broken, and no cell is a tall ribbon of single words."""
    words = (word for text in column for word in _BREAKABLE.sub(" ", text).split())
    return max(_NARROWEST, *map(cell_len, words), min(max(map(cell_len, column)) // _TALLEST, _COMFORTABLE))


def _shared_out(least: list[int], natural: list[int], room: int) -> list[int]:
    """Whatever is spare goes to the narrowest of the columns that still wrap."""
    widths = list(least)
    for _ in range(min(room, sum(natural)) - sum(least)):
        wrapping = (index for index, need in enumerate(natural) if widths[index] < need)
        widths[min(wrapping, key=widths.__getitem__)] += 1
    return widths


def _row(cells: Sequence[Cell], widths: list[int], alignments: list[str]) -> list[Line]:
    lines = []
    for parts in zip_longest(*map(wrap, cells, widths), fillvalue=BLANK):
        spans: list[Span] = []
        owed = 0
        for part, width, alignment in zip(parts, widths, alignments, strict=True):
            spare = width - part.width
            before = spare if "right" in alignment else spare // 2 if "center" in alignment else 0
            spans += Span(" " * (owed + before)), *part.spans
            owed = spare - before + _GAP
        lines.append(Line(tuple(spans)))
    return lines


def _records(rows: list[list[Cell]], width: int) -> list[Line]:
    if len(rows) == 1:
        return [line for name in rows[0] for line in wrap(under(name, "strong"), width)]
    lines = []
    for row in rows[1:]:
        lines.append(BLANK)
        for name, cell in zip(rows[0], row, strict=True):
            lines += wrap([*under([*name, Span(": ")], "muted"), *cell], width)
    return lines[1:]
