"""Fits a table to the width: by wrapping its widest columns or, failing that, as one record a row."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len

from tui.transcript.lines import BLANK, Line, Span, under, wrap

Cell = Sequence[Span]
_GAP = 3
_NARROWEST = 8


def table_lines(rows: list[list[Cell]], alignments: list[str], width: int) -> list[Line]:
    """The first row is the header."""
    natural = [
        max(2, *(cell_len("".join(span.text for span in cell)) for cell in column))
        for column in zip(*rows, strict=True)
    ]
    widths = _shared_out(natural, width - _GAP * (len(natural) - 1))
    if len(rows) > 1 and any(got < min(need, _NARROWEST) for got, need in zip(widths, natural, strict=True)):
        return _records(rows, width)
    rule = Line((Span((" " * _GAP).join("─" * each for each in widths), "rule"),))
    lines = [*_row([under(cell, "strong") for cell in rows[0]], widths, alignments), rule]
    body = [_row(row, widths, alignments) for row in rows[1:]]
    gap = [BLANK] if any(len(row) > 1 for row in body) else []
    for index, row in enumerate(body):
        lines += gap + row if index else row
    return lines


def _shared_out(natural: list[int], room: int) -> list[int]:
    """Narrow columns get all that they need, and the wide ones split the rest."""
    widths = list(natural)
    for done, index in enumerate(sorted(range(len(natural)), key=natural.__getitem__)):
        widths[index] = min(natural[index], room // (len(natural) - done))
        room -= widths[index]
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
    lines = []
    for row in rows[1:]:
        lines.append(BLANK)
        for name, cell in zip(rows[0], row, strict=True):
            lines += wrap([*under([*name, Span(": ")], "muted"), *cell], width)
    return lines[1:]
