"""CSV and its relatives, as a table."""

import csv
import io
import re
from collections import Counter
from itertools import takewhile

from agent.reading.document import visible
from agent.reading.formats.text import without_codes
from agent.reading.table import Cell, Sheet, Sheets

_SEPARATORS = "\t;|,"  # a tie goes to the one that is least likely to be part of a value
_STATED = re.compile(r'"?sep=(.)"?\r?\n', re.I)  # Excel's own first line
_NUMBER = re.compile(r"[-−+<>≤≥$€£¥ ]*\d[\d. ]*(,\d+)*(\.\d+)?([eE][-+]?\d+)? ?[^\d,]{0,8}")
_BARE_COMMA = re.compile(r",(?! )")
_SAMPLE = 50_000  # characters


def read_delimited(text: str) -> Sheets:
    csv.field_size_limit(2**31 - 1)
    text = without_codes(visible(text)).replace("\0", "")
    if stated := _STATED.match(text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda each: _fit(text[:_SAMPLE], each))
        if separator == "," and _is_one_column(text[:_SAMPLE]):
            separator = "\t"
    rows, unpaired = _rows(text, separator)
    notes = [f"Line {unpaired[0]} has a stray quotation mark, so its columns may be off."] if unpaired else []
    cells = [[Cell(text := _shown(each), text or None) for each in row] for row in rows]
    return Sheets([Sheet("", cells, omissions=notes, separator=separator)], [])


def _shown(value: str) -> str:
    """Exports write ="007" so that a spreadsheet keeps the zeros."""
    value = value.strip()
    return value[2:-1] if value.startswith('="') and value.endswith('"') and value.count('"') == 2 else value


def _is_one_column(sample: str) -> bool:
    """Under a header with no comma, every comma is within a number, or every one is within a phrase."""
    lines = [
        line
        for each in sample.splitlines()[: -1 if len(sample) == _SAMPLE else None]
        if (line := each.strip())
    ]
    titles = list(takewhile(lambda line: not _NUMBER.fullmatch(line), lines))
    if titles and "," not in titles[-1] and not any(_BARE_COMMA.search(each) for each in titles):
        numbers = [line for line in lines[len(titles) :] if "," in line]
        if numbers and all(map(_NUMBER.fullmatch, numbers)):
            return True
    parts = (part.strip() for line in lines if "," in line for part in line.split(","))
    is_prose = (
        not _BARE_COMMA.search(sample) and ', "' not in sample and not any(map(_NUMBER.fullmatch, parts))
    )
    return bool(lines) and "," not in lines[0] and is_prose


def _fit(sample: str, separator: str) -> tuple[int, bool]:
    """How many rows it splits alike. csv.Sniffer is misled by a title, by notes and by decimal commas."""
    rows, unpaired = _rows(sample, separator)
    widths = Counter(len(row) for row in rows if any(map(str.strip, row)))
    alike = max((count for width, count in widths.items() if width > 1), default=0) - len(unpaired)
    return (alike, len(widths) == 1) if alike > widths[1] or alike > 1 else (0, False)


def _rows(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """A quotation mark that is never closed spoils its own line, and does not swallow the rest."""
    lines = io.StringIO(text, newline=None).readlines()
    rows: list[list[str]] = []
    unpaired, done = [], 0
    while done < len(lines):
        start = done
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=True)
        try:
            for row in reader:
                rows.append(row)
                done = start + reader.line_num
        except csv.Error:
            rows.append(lines[done].split(separator))
            unpaired.append(done := done + 1)
    return rows, unpaired
