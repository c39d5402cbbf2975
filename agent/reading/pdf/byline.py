"""The authors of a paper, from the lines under its title."""

import re
from collections.abc import Iterator

from agent.reading.pdf.cells import cut_at_gaps
from agent.reading.pdf.labels import letters_of
from agent.reading.pdf.lines import line_of
from agent.reading.pdf.shapes import Line
from agent.reading.pdf.wrapping import mended

_MARKS = re.compile(r"\^\([^)]*\)|\^\S+|[*∗†‡§¶✉\ufffd\d¹²³⁰-⁹]+")
_BETWEEN_NAMES = re.compile(r"[,;·•&|]|\b(?:and|und|et|by|By|AND)\b")
_DEGREE = re.compile(r"Ph\.?D\.?|M\.?D\.?|MSc|MPH|MS|RN|Jr\.?|IEEE|(Senior |Student )?Member|Fellow")
_PARTICLES = {"van", "von", "der", "den", "de", "del", "della", "di", "da", "dos", "du", "la", "le", "bin"}
_NO_PERSON = re.compile(
    r"universi|institut|\b(depart|school|college|cent(er|re)|labs?\b|laborator|research|hospital|faculty"
    r"|inc\b|group|scien|academy|division|corporation|foundation|report|version|edition|draft|article"
    r"|the\b|usa\b|team|office|summary|overview|guide|manual|review|quarter|annual|results)",
    re.IGNORECASE,
)
_FURTHEST = 3  # lines from the title to the first name


def authors(under_title: list[Line], stated: str, first_page: str) -> tuple[str, ...]:
    """The author that the file states is often whoever saved it, or only the first of several."""
    printed = list(_printed_names(under_title))
    named = [name for name in _names(stated) if _is_on(first_page, name)]
    return tuple(dict.fromkeys(map(_family_first, named if len(named) >= len(printed) else printed)))


def _is_on(page: str, name: str) -> bool:
    """The file may say Ben Bolker where the page has Benjamin M. Bolker."""
    short = rf"\b{re.escape(name[0])}[\w.-]+ (\w\.? ){{0,2}}{re.escape(name.split()[-1])}\b"
    return letters_of(name) in letters_of(page) or bool(re.search(short, page))


def _printed_names(lines: list[Line]) -> Iterator[str]:
    """Lines that hold only names, in the type of the first that does."""
    style, carried, follows_names = None, "", False
    for index, line in enumerate(map(_before_affiliation, lines)):
        if not style and index > _FURTHEST:
            return
        text = carried + ", ".join(cell.text for cell in cut_at_gaps(line, 0.7 * line.size))
        names = _names(text) if style in (None, line.style) else []
        is_close = index > 0 and 0 < line.y - lines[index - 1].y < 1.6 * line.size
        # Under an affiliation, two words with capitals are a town or a country.
        if names and (follows_names or not (style and is_close)):
            style, carried, follows_names = line.style, "", True
            yield from names
        elif not carried and text.count(",") > 1 and _names(text.rpartition(",")[0]):
            carried = f"{text} "  # the line ends in the middle of a name
        else:
            carried, follows_names = "", False


def _before_affiliation(line: Line) -> Line:
    """One may follow the names on their line, in smaller type."""
    first, last = line.words[0].style, line.words[-1].style
    names = [word for word in line.words if word.style.size > last.size + 0.5]
    is_followed = names and first.size > last.size + 0.5 and abs(line.words[-1].y - line.words[0].y) < 1
    return line_of(names) if is_followed and len(line.words[-1].text) > 2 else line


def _names(text: str) -> list[str]:
    """Empty unless it holds nothing but names."""
    parts = [" ".join(part.split()) for part in _BETWEEN_NAMES.split(_MARKS.sub(",", mended(text)))]
    names = [part for part in parts if len(part) > 1 and not _DEGREE.fullmatch(part)]
    return names if all(map(_is_name, names)) else []


def _is_name(text: str) -> bool:
    words = [word for word in text.split() if word not in _PARTICLES]
    are_capitalised = all(word[0].isupper() and re.fullmatch(r"[\w.’'-]+", word) for word in words)
    return 2 <= len(words) <= 5 and are_capitalised and not _NO_PERSON.search(text)


def _family_first(name: str) -> str:
    words = (name.title() if name.isupper() else name).split()
    start = next((index for index, word in enumerate(words) if index and word in _PARTICLES), len(words) - 1)
    return f"{' '.join(words[start:])}, {' '.join(words[:start])}"
