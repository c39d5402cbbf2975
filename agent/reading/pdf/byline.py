"""The authors of a paper, from the lines under its title: all of them, or none."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent.reading.names import MARKS, SEPARATOR, is_name, is_no_person, names_in, pieces_of
from agent.reading.pdf.cells import cut_at_gaps
from agent.reading.pdf.labels import OPENING_SECTION, SECTION_NUMBER, letters_of
from agent.reading.pdf.lines import line_of
from agent.reading.pdf.shapes import Box, Line, rows_of
from agent.reading.wrapping import BROKEN, unwrapped

_FURTHEST = 3  # rows from the title to the first name
_MOST_ROWS = 60  # any more, and the names go on to the next page, or are none
_WIDEST_GAP = 12  # ems between two rows of names, with affiliations between
_GOES_ON = re.compile(r"(?:[,;&·]|\band)(?:\^\S+)?$")
_EMPLOYER = re.compile(r"universi|institut|depart|college|school|hospital|laborat", re.IGNORECASE)
_ET_AL = re.compile(r"\bet al\b")


class Byline(NamedTuple):
    names: list[str]
    lines: list[Line]
    is_whole: bool  # there is nothing in it that may or may not be a name


def byline_under(title: Box, page: list[Line]) -> Byline:
    """Names are in the type of the first one, whether they stand in a list, in a column or in a grid."""
    lines = _before_the_text(title, page)
    if not (first := _first_name(title, lines)):
        return Byline([], [], False)
    alike = [line for line in lines if _is_alike(line, first)]
    names: dict[Line, list[str]] = {}
    is_whole, has_passed_a_stranger, last = True, False, first
    for line, text in _lists(alike):
        if line.y - last.y > _WIDEST_GAP * line.size:
            break
        found, above = names_in(text), _next_to(line, alike, way=-1)
        is_beside = abs(line.y - last.y) < line.size / 2
        if names and above and above not in names and not is_beside:
            # Under an affiliation, two words with capitals are a town, unless another affiliation follows.
            below = _next_to(line, alike, way=1)
            is_whole &= not (found and below and _EMPLOYER.search(below.text))
        elif found:
            is_doubtful = above is not None and above in names and not _is_surely_a_name(line, above, lines)
            is_whole &= not (is_doubtful or has_passed_a_stranger or _ET_AL.search(text))
            names[line], last = found, line
        elif pieces := pieces_of(text):
            count = sum(map(is_name, pieces))
            is_affiliation = is_no_person(text) and count < 2
            is_whole &= not (is_beside or (count and not is_affiliation and _is_listed(line, above)))
            has_passed_a_stranger |= bool(names) and not above and not is_affiliation
    drawn = sorted(names, key=lambda line: line.drawn)  # a cell of a grid may hold several
    is_whole &= bool(names) and not last.text.endswith((" and", "&"))
    return Byline([name for line in drawn for name in names[line]], list(names), is_whole)


def authors(byline: Byline, stated: str, page: str) -> list[str]:
    """The author that the file states is often whoever saved it, or only the first of several."""
    named = names_in(stated)
    if not all(_is_on(page, name) for name in named):
        named = []
    if byline.is_whole:
        return named if len(named) > len(byline.names) else byline.names
    stands_alone = not byline.names and any(line.strip() in named for line in page.splitlines())
    return named if len(named) > max(len(byline.names), 1) or stands_alone else []


def _is_on(page: str, name: str) -> bool:
    """The file may say Ben Bolker where the page has Benjamin M. Bolker."""
    short = rf"\b{re.escape(name[0])}[\w.-]+ (\w\.? ){{0,2}}{re.escape(name.split()[-1])}\b"
    return letters_of(name) in letters_of(page) or bool(re.search(short, page))


def _before_the_text(title: Box, page: list[Line]) -> list[Line]:
    """From the title down to the first section or prose, with each cell of a grid as a line."""
    beside = [line.box for line in page if title.top < line.y < title.bottom + 15 and _is_prose(line)]
    other_columns = [box for box in beside if not box.is_in_line_with(title)]
    below = (line for line in page if line.y > title.bottom + 2)
    rows = rows_of(line for line in below if not any(map(line.box.is_in_line_with, other_columns)))
    begins = (index for index, row in enumerate(rows) if any(_begins_the_text(line, title) for line in row))
    end = next(begins, len(rows))
    if 0 < end < len(rows) and _heads_prose(
        rows[end - 1], rows[end - 2][0].y if end > 1 else title.bottom, rows[end]
    ):
        end -= 1
    if end > _MOST_ROWS:
        return []
    lines = (_before_affiliation(line) for row in rows[:end] for line in row)
    return [cell for line in lines for cell in cut_at_gaps(line, 0.7 * line.size)]


def _begins_the_text(line: Line, title: Box) -> bool:
    is_numbered = line.style.is_bold and SECTION_NUMBER.match(line.text) and line.text[0] == "1"
    is_prose = _is_prose(line) and line.box.is_in_line_with(title)
    is_section = OPENING_SECTION.match(line.text) and not line.text[0].islower() and line.left < title.right
    return bool(is_section or is_numbered or is_prose)


def _is_prose(line: Line) -> bool:
    words = [word for word in line.text.split() if word.isalpha()]
    return len(words) > 7 and sum(map(str.islower, words)) > 0.7 * len(words) and line.text[0] not in "*∗†^"


def _heads_prose(row: list[Line], y_above: float, below: list[Line]) -> bool:
    """A bold `Water Levels` that is nearer to the paragraph under it is a heading, however like a name."""
    line = row[0]
    is_one_phrase = len(row) == 1 and not (SEPARATOR.search(line.text) or MARKS.search(line.text))
    is_nearer = below[0].y - line.y < line.y - y_above
    return is_one_phrase and line.style.is_bold and is_nearer and _is_prose(below[0])


def _before_affiliation(line: Line) -> Line:
    """One may follow the names on their line, in smaller type."""
    first, last = line.words[0].style, line.words[-1].style
    names = [word for word in line.words if word.style.size > last.size + 0.5]
    is_followed = names and first.size > last.size + 0.5 and abs(line.words[-1].y - line.words[0].y) < 1
    is_small_capitals = line.words[-1].text.isupper() and not line.words[-1].follows_space
    return line_of(names) if is_followed and len(line.words[-1].text) > 2 and not is_small_capitals else line


def _first_name(title: Box, lines: list[Line]) -> Line | None:
    """A subtitle can pass for one name, but not for a list. Nor can an editor's, in the margin."""
    rows = rows_of(lines)
    under = [row for row in rows if row[0].left < title.right and title.left < row[-1].right]
    near = [line for row in under[: _FURTHEST + 1] for line in _in_line(row, title)]
    named = [line for line in near if any(map(is_name, pieces_of(line.text)[:1]))]
    is_listed = (line for line in named[:2] if MARKS.search(line.text) and len(names_in(line.text)) > 1)
    first = next(iter(named), None)
    return first if not first or MARKS.search(first.text) or "," in first.text else next(is_listed, first)


def _in_line(row: list[Line], title: Box) -> list[Line]:
    """Columns of names may stand to either side of a short title."""
    return [line for line in row if line.box.is_in_line_with(title)] or row


def _is_alike(line: Line, other: Line) -> bool:
    """By its usual type or by its first, since something longer may follow a name."""
    styles = (line.style, line.words[0].style)
    return any(each.font == other.style.font and abs(each.size - other.size) < 0.3 for each in styles)


def _next_to(line: Line, lines: list[Line], way: int) -> Line | None:
    """The line just above it, or just below."""
    near = (each for each in lines if 0.5 < way * (each.y - line.y) / line.size < 1.6)
    return next((each for each in near if each.box.is_in_line_with(line.box)), None)


def _lists(lines: list[Line]) -> Iterator[tuple[Line, str]]:
    """Each line with its text, where a name that is broken between two lines has gone to the second."""
    carried = ""
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        text = unwrapped(filter(None, [carried, line.text]))
        carried = ""
        if following and 0.5 < (following.y - line.y) / line.size < 2.2 and _ends_in_a_name(text, following):
            start = max(each.end() for each in SEPARATOR.finditer(text))
            text, carried = text[:start], text[start:].strip()
        yield line, text


def _ends_in_a_name(text: str, following: Line) -> bool:
    """In the middle of one, that is."""
    *before, last = SEPARATOR.split(text)
    if (
        not before
        or not last.strip()
        or MARKS.search(last)
        or not all(map(is_name, pieces_of(",".join(before))))
    ):
        return False
    rest = pieces_of(following.text)[:1]
    is_cut = not is_name(last.strip()) or last.endswith(BROKEN) or bool(rest and " " not in rest[0])
    return (
        bool(rest)
        and is_name(pieces_of(unwrapped([last.strip(), rest[0]]))[0])
        and (is_cut or bool(MARKS.search(text) and MARKS.search(following.text)))
    )


def _is_listed(line: Line, above: Line | None) -> bool:
    """Whether names are to be expected here, and not the affiliation of those above."""
    return not above or bool(_GOES_ON.search(above.text) or "^" in line.text[1:])


def _is_surely_a_name(line: Line, above: Line, lines: list[Line]) -> bool:
    """Right under a name, `Bell Northern` may be an employer, unless those are in other type."""
    has_address = any("@" in each.text and abs(each.y - line.y) < 2 for each in lines)
    below = (each for each in lines if each.y > line.y + 2 and each.box.is_in_line_with(line.box))
    after = next((each for each in below if not _is_alike(each, line) or is_no_person(each.text)), None)
    is_set_apart = not _is_alike(after, line) and "@" not in after.text if after else line.style.is_bold
    is_list = _is_listed(line, above) or all(SEPARATOR.search(each.text) for each in (above, line))
    return has_address or is_set_apart or is_list or bool(MARKS.search(line.text))
