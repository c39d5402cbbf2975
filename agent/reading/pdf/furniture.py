"""Running heads, page numbers, watermarks and line numbers: what is on the pages but not in the text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from agent.reading.pdf.labels import CAPTION, DOI
from agent.reading.pdf.line_numbers import line_numbers
from agent.reading.pdf.shapes import Line, Page, Sheet, rows_of
from agent.reading.wrapping import unwrapped

_NUMBER = re.compile(r"\d{1,9}|^[ivxl]+$")
_PAGE_NUMBER = re.compile(r"[-–— ]*(?:page )?(\d{1,4})(?: ?(?:of|/) ?\d+)?[-–— ]*", re.I)
_DEEPEST = 3  # rows from the top or the foot
_REACH = 4  # pages. A head may change with each chapter, and differ between left and right
_WATERMARK = 40  # points
_Seen = dict[str, list[tuple[int, Line]]]


class Furniture(NamedTuple):
    first_page: list[str]  # which often says where a paper was published
    watermarks: list[str]  # which may say that it is a draft, or retracted


def remove_furniture(pages: list[Page]) -> Furniture:
    margins = [[rows for sheet in page.sheets for rows in _margins(sheet, page)] for page in pages]
    seen: _Seen = defaultdict(list)
    for number, bands in enumerate(margins):
        for line in {line for band in bands for line in band}:
            seen[_pattern(line)].append((number, line))
    found = {line for alike in seen.values() for line in _recurring(alike)}
    removed: list[str] = []
    watermarks: set[str] = set()
    for number, (page, bands) in enumerate(zip(pages, margins, strict=True)):
        gone = {line for band in bands for line in _furniture_in(band, found, number)}
        if len(gone) == len(page.lines) and not page.is_picture:
            continue  # all that a page says is its text
        gone |= {line for sheet in page.sheets[:1] for line in line_numbers(sheet.lines)}
        if not number:
            removed = [line.text for band in bands for line in band if line in gone]
            for band in bands:
                gone -= _citation_in(band)
        for sheet in page.sheets:
            large = (line for line in sheet.lines if line in gone and line.size >= _WATERMARK)
            watermarks.update(line.text for line in large if not line.text.isdecimal())
            sheet.lines = [line for line in sheet.lines if line not in gone]
    return Furniture(removed, sorted(watermarks))


def _margins(sheet: Sheet, page: Page) -> Iterator[list[Line]]:
    """The rows at the top and at the foot that stand clear of the rest, and short texts at another angle."""
    rows = rows_of(sheet.lines)
    if len(rows) <= _DEEPEST and (sheet is not page.sheets[0] or page.is_picture):
        yield sheet.lines
        return
    for inwards in (rows, rows[::-1]):
        start = 0
        for depth, (row, following) in enumerate(pairwise(inwards[: _DEEPEST + 1]), 1):
            is_clear = abs(row[0].y - following[0].y) > 1.65 * min(row[0].size, following[0].size)
            if is_clear or (depth == 1 and row[0].size < 0.92 * following[0].size):
                band = [line for each in inwards[start:depth] for line in each]
                if len(inwards[start]) > 3 or _is_row_of_table(row, following):
                    break
                yield band
                start = depth


def _is_row_of_table(row: list[Line], other: list[Line]) -> bool:
    """A long table's header is repeated on each page too, but its cells stand over others like them."""
    return 1 < len(row) == len(other) and all(
        ours.left < theirs.right
        and theirs.left < ours.right
        and abs(ours.y - theirs.y) < 2.6 * ours.size
        and abs(ours.size - theirs.size) < 0.1 * ours.size
        for ours, theirs in zip(row, other, strict=True)
    )


def _citation_in(band: list[Line]) -> set[Line]:
    """The first page keeps the lines that give the paper's DOI, less a page number that touches them."""
    lines = [line for row in rows_of(band) for line in row if not _PAGE_NUMBER.fullmatch(line.text)]
    texts = [line.text.removesuffix(" 1") for line in lines]
    if not DOI.search(unwrapped(texts)):
        return set()
    for line, text in zip(lines, texts, strict=True):
        line.text = text
    return set(lines)


def _pattern(line: Line) -> str:
    return _NUMBER.sub("0", line.text.casefold().replace(" ", ""))


def _recurring(alike: list[tuple[int, Line]]) -> Iterator[Line]:
    for index, (number, line) in enumerate(alike):
        for other_number, other in alike[index + 1 : index + 4 * _REACH]:
            pages_on = other_number - number
            is_in_place = abs(line.y - other.y) < 3 and abs(line.size - other.size) < 0.5
            if 0 < pages_on <= _REACH and is_in_place and _differs_by_page(line, other, pages_on):
                yield from (line, other)


def _differs_by_page(line: Line, other: Line, pages_on: int) -> bool:
    """A figure that changes in any other way is content, such as the total at the foot of each page."""
    ours, theirs = (map(int, re.findall(r"\d{1,9}", each.text)) for each in (line, other))
    return all(later - number in (0, pages_on) for number, later in zip(ours, theirs, strict=False))


def _furniture_in(band: list[Line], recurring: set[Line], page_index: int) -> Iterator[Line]:
    """What shares its row with the page's number is a running head, even if no other page has it."""
    for row in rows_of(band):
        numbers = [(line, found) for line in row if (found := _PAGE_NUMBER.fullmatch(line.text))]
        if any(line in recurring or int(found[1]) == page_index + 1 for line, found in numbers):
            yield from row
        else:
            yield from (line for line in row if line in recurring and not _is_content(line))


def _is_content(line: Line) -> bool:
    """A slide's title, or the caption of a table that goes on."""
    return 13 < line.size < _WATERMARK or bool(CAPTION.match(line.text))
