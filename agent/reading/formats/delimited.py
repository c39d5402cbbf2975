"""CSV and its relatives, as a table."""

import csv
import io
import re
from collections import Counter

from agent.reading.document import Document, with_notes
from agent.reading.table import markdown_table

_SEPARATORS = "\t;|,"  # a tie goes to the one that is least likely to be part of a value
_STATED = re.compile(r'"?sep=(.)"?\r?\n', re.I)  # Excel's own first line
_SAMPLE = 50_000  # characters


def read_delimited(text: str) -> Document:
    csv.field_size_limit(2**31 - 1)
    if stated := _STATED.match(text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda each: _fit(text[:_SAMPLE], each))
    rows, unpaired = _rows(text, separator)
    notes = [f"Line {unpaired[0]} has a stray quotation mark, so its columns may be off."] if unpaired else []
    return Document("", with_notes(markdown_table(rows), notes))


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
