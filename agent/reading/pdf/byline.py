"""The authors of a paper, from the lines under its title: all of them, or none."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent.reading.pdf.cells import cut_at_gaps
from agent.reading.pdf.labels import OPENING_SECTION, SECTION_NUMBER, letters_of
from agent.reading.pdf.letters import BROKEN
from agent.reading.pdf.lines import line_of
from agent.reading.pdf.names import MARKS, SEPARATOR, is_name, is_no_person, names_in, pieces_of
from agent.reading.pdf.shapes import Box, Line, rows_of
from agent.reading.pdf.wrapping import unwrapped

_FURTHEST = 3  # rows from the title to the first name
_WIDEST_GAP = 12  # ems between two rows of names, with affiliations between
_GOES_ON = re.compile(r"(?:[,;&·]|\band)(?:\^\S+)?$")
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
    alike = [line for line in lines if _is_alike(line, first) and line.y > first.y - first.size]
    names: dict[Line, list[str]] = {}
    own: list[Line] = []
    is_whole, has_passed_a_stranger = True, False
    for line, text in _lists(alike):
        if own and line.y - own[-1].y > _WIDEST_GAP * line.size:
            break
        found, above = names_in(text), _just_above(line, lines)
        is_beside = bool(own) and abs(line.y - own[-1].y) < line.size / 2
        if own and above and above not in own and _is_alike(above, line) and not is_beside:
            continue  # under an affiliation, two words with capitals are a town or a country
        if found:
            is_doubtful = above is not None and above in own and not _is_surely_a_name(line, above, lines)
            is_whole &= not (is_doubtful or has_passed_a_stranger)
            names[line] = found
            own.append(line)
        elif pieces := pieces_of(text):
            is_affiliation = is_no_person(text) and sum(map(is_name, pieces)) < 2
            if is_beside or (not is_affiliation and any(map(is_name, pieces)) and _is_listed(line, above)):
                is_whole = False
            has_passed_a_stranger |= not above and not is_affiliation
    ending = max(alike, key=lambda line: (line in own, line.y, line.left)).text
    is_cut = any(_ET_AL.search(line.text) for line in own) or ending.endswith((" and", "&"))
    drawn = sorted(own, key=lambda line: line.drawn)  # a cell of a grid may hold several
    return Byline([name for line in drawn for name in names[line]], own, is_whole and not is_cut)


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
    end = next((index for index, row in enumerate(rows) if any(map(_begins_the_text, row))), len(rows))
    last = rows[end - 1] if 0 < end < len(rows) else []
    # A bold `Water Levels` straight above a paragraph is a heading, however like a name.
    if last and _is_prose(rows[end][0]) and len(last) == 1 and _is_a_heading(last[0]):
        end -= 1
    lines = (_before_affiliation(line) for row in rows[:end] for line in row)
    return [cell for line in lines for cell in cut_at_gaps(line, 0.7 * line.size)]


def _begins_the_text(line: Line) -> bool:
    is_numbered = line.style.is_bold and SECTION_NUMBER.match(line.text) and line.text[0] == "1"
    return bool(OPENING_SECTION.match(line.text) or is_numbered) or _is_prose(line)


def _is_prose(line: Line) -> bool:
    words = [word for word in line.text.split() if word.isalpha()]
    return len(words) > 7 and sum(map(str.islower, words)) > 0.7 * len(words) and line.text[0] not in "*∗†^"


def _is_a_heading(line: Line) -> bool:
    return line.style.is_bold and not (SEPARATOR.search(line.text) or MARKS.search(line.text))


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
    return line.style.font == other.style.font and abs(line.size - other.size) < 0.3


def _just_above(line: Line, lines: list[Line]) -> Line | None:
    above = (each for each in lines if 0.5 < (line.y - each.y) / line.size < 1.6)
    return next((each for each in above if each.box.is_in_line_with(line.box)), None)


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
    return (
        not above or not _is_alike(above, line) or bool(_GOES_ON.search(above.text) or "^" in line.text[1:])
    )


def _is_surely_a_name(line: Line, above: Line, lines: list[Line]) -> bool:
    """Right under a name, `Bell Northern` may be an employer, unless those are in other type."""
    has_address = any("@" in each.text and abs(each.y - line.y) < 2 for each in lines)
    below = (each for each in lines if each.y > line.y + 2 and each.box.is_in_line_with(line.box))
    after = next((each for each in below if not (_is_alike(each, line) and names_in(each.text))), None)
    is_set_apart = bool(after and not _is_alike(after, line) and "@" not in after.text)
    is_list = _is_listed(line, above) or all(SEPARATOR.search(each.text) for each in (above, line))
    return has_address or is_set_apart or is_list or bool(MARKS.search(line.text))
