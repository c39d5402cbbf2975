"""A page's title, as against a logo, a journal's name or a section's heading."""

import re
from functools import reduce

from agent.reading.names import MARKS, is_no_person, names_in
from agent.reading.pdf.byline import byline_under
from agent.reading.pdf.labels import OPENING_SECTION, letters_of
from agent.reading.pdf.paragraphs import Paragraph
from agent.reading.pdf.shapes import Box, Line, Style

_LONGEST = 250  # any more, and the largest type on the page is its body text
_LONGEST_BANNER = 6  # words
_FIRST_SECTION = re.compile(r"1\.? ")
_NO_TITLE = re.compile(
    r"(\w+ ){1,2}(article|paper|research|report|communication|access)$|arXiv:|.*@|\S*\d\d\S*$|.*\bISSN\b"
    r"|(the )?(\S+ ){0,3}(journal|annals|bulletin) (of|for)\b|(\S+ )?(proceedings of|transactions on)\b"
    r"|(the )?university of( \S+){1,2}$|(\S+ ){1,3}(university|journal)$"
    r"|(\S+ ){0,4}(repository|eprints|research (online|portal|archive|explorer))$",
    re.IGNORECASE | re.DOTALL,
)


def title_among(paragraphs: list[Paragraph], lines: list[Line], stated: str, body: Style) -> list[Paragraph]:
    """Its parts: the one that the file names, or else the first in the largest type."""
    prominent = _joined([each for each in paragraphs if _is_prominent(each, body)], body)
    sections = (index for index, each in enumerate(prominent) if _FIRST_SECTION.match(each[0].text))
    candidates = prominent[: next(sections, None) or None]
    candidates = [each for each in candidates if not _is_banner(each, candidates, lines)]
    named = [each for each in prominent if letters_of(text_of(each)) == letters_of(stated)]
    if named and (named[0] in candidates or len(stated.split()) > _LONGEST_BANNER or not candidates):
        return max(named, key=_size)
    has_rivals = sum(_size(each) > 1.25 * body.size for each in candidates) > 1

    def prominence(parts: list[Paragraph]) -> int:
        is_one_word = text_of(parts).isascii() and " " not in text_of(parts)  # often a journal's name
        return round(_size(parts) * (0.6 if is_one_word and has_rivals else 1))

    if not (title := max(candidates, key=prominence, default=[])):
        return []
    is_outdone = any(
        _size(each) > 1.2 * _size(title) and OPENING_SECTION.match(each[0].text) for each in prominent
    )
    is_section = OPENING_SECTION.fullmatch(text_of(title)) or _FIRST_SECTION.match(text_of(title))
    return [] if is_section or is_outdone else title


def text_of(parts: list[Paragraph]) -> str:
    text = " ".join(word for part in parts for word in part.text.split())
    return re.sub(r"(\^\(?[a-z*∗†‡⋆,]+\)*|[*∗†‡⋆,\ufffd ])+$", "", text)


def box_of(parts: list[Paragraph]) -> Box:
    return reduce(Box.around, (part.box for part in parts))


def _size(parts: list[Paragraph]) -> float:
    return parts[0].style.size


def _is_prominent(paragraph: Paragraph, body: Style) -> bool:
    style = paragraph.style
    stands_out = style.size > 1.1 * body.size or (style.is_bold and style.size >= body.size)
    return stands_out and len(paragraph.text) <= _LONGEST and len(letters_of(paragraph.text)) > 1


def _joined(prominent: list[Paragraph], body: Style) -> list[list[Paragraph]]:
    """A title that is broken after a colon, or changes its font, comes as several paragraphs."""
    titles: list[list[Paragraph]] = []
    for part in prominent:
        if titles and _goes_on(titles[-1][-1], part, body):
            titles[-1].append(part)
        else:
            titles.append([part])
    return titles


def _goes_on(above: Paragraph, part: Paragraph, body: Style) -> bool:
    size = above.style.size
    is_next = 0.5 < (part.lines[0].y - above.lines[-1].y) / size < 1.8 and above.box.is_in_line_with(part.box)
    is_alike = abs(part.style.size - size) < 0.3 and part.style.is_bold == above.style.is_bold
    may_be_another = OPENING_SECTION.match(part.text) or (size < 1.25 * body.size and names_in(part.text))
    return is_next and is_alike and not may_be_another and not _NO_TITLE.match(above.text)


def _is_banner(parts: list[Paragraph], candidates: list[list[Paragraph]], lines: list[Line]) -> bool:
    """A few large words that the page cites with a volume, or that stand over a longer title with names."""
    text = text_of(parts)
    if _NO_TITLE.match(text) and not _has_names_next(parts, lines):
        return True
    if len(text.split()) > _LONGEST_BANNER or _has_names_next(parts, lines):
        return False
    cited = re.compile(rf"{re.escape(text)},? \(?(vol\w*\.? ?)?\d+\)?[ ,;:(]+\(?\d", re.IGNORECASE)
    return any(cited.search(line.text) for line in lines) or any(
        len(text_of(other).split()) > max(len(text.split()), 3)
        and box_of(other).top - box_of(parts).bottom > 1.2 * _size(parts)  # or it is a subtitle
        and not _is_credit(text_of(other))
        and _has_names_next(other, lines)
        for other in candidates
    )


def _is_credit(text: str) -> bool:
    return bool(names_in(text)) or (is_no_person(text) and bool(MARKS.match(text)))


def _has_names_next(parts: list[Paragraph], lines: list[Line]) -> bool:
    box = box_of(parts)
    if not (first := next(iter(byline_under(box, lines).lines), None)):
        return False
    column = box.around(first.box)
    between = (line for line in lines if box.bottom + 2 < line.y < first.y - first.size)
    return not any(line.size >= first.size and line.box.is_in_line_with(column) for line in between)
