"""What a document's first page says about it. What the file states counts only if the page bears it out."""

import re
from itertools import takewhile
from typing import NamedTuple

from agent.reading.pdf.byline import authors
from agent.reading.pdf.labels import SECTION_NUMBER, letters_of
from agent.reading.pdf.paragraphs import Paragraph
from agent.reading.pdf.shapes import Style
from agent.reading.pdf.wrapping import mended

_LONGEST_TITLE = 250  # any more, and the largest type on the page is its body text
_LONGEST_BYLINE = 12  # paragraphs
_SECTION = re.compile(r"[\W\d]*(abstract|introduction|summary|contents|background)\b", re.IGNORECASE)
_FIRST_SECTION = re.compile(r"1\.? ")
_NO_TITLE = re.compile(
    r"(\w+ ){1,2}(article|paper|research|report|communication|access)$|arXiv:|journal of |.*@",
    re.IGNORECASE | re.DOTALL,
)


class Front(NamedTuple):
    title: str
    authors: tuple[str, ...] = ()
    heading: Paragraph | None = None  # the title where it stands
    credits: tuple[Paragraph, ...] = ()  # banners and names, which stand out as headings do


def front_of(paragraphs: list[Paragraph], stated: dict[str, str], body: Style) -> Front:
    page = mended("\n".join(each.text for each in paragraphs))
    if not (title := _title_among(paragraphs, stated["Title"], body)):
        is_borne_out = all(word in page.casefold() for word in re.findall(r"\w+", stated["Title"].casefold()))
        return Front(stated["Title"] if is_borne_out else "", authors([], stated["Author"], page))
    place = paragraphs.index(title)
    following = paragraphs[place + 1 : place + 1 + _LONGEST_BYLINE]
    byline = list(
        takewhile(lambda each: not _SECTION.match(each.text) and not _heads_text(each, following), following)
    )
    names = authors([line for each in byline for line in each.lines], stated["Author"], page)
    credits = [each for each in byline if any(name.partition(",")[0] in each.text for name in names)]
    return Front(mended(title.text.rstrip("*∗†‡⋆,\ufffd")), names, title, (*paragraphs[:place], *credits))


def _title_among(paragraphs: list[Paragraph], stated: str, body: Style) -> Paragraph | None:
    """The one that the file names, or else the first in the largest type."""
    prominent = [
        each
        for each in paragraphs
        if len(each.text) <= _LONGEST_TITLE
        and len(letters_of(each.text)) > 1
        and (each.style.size > 1.1 * body.size or (each.style.is_bold and each.style.size >= body.size))
    ]
    if named := [each for each in prominent if letters_of(each.text) == letters_of(stated)]:
        return max(named, key=lambda each: each.style.size)

    sections = (index for index, each in enumerate(prominent) if _FIRST_SECTION.match(each.text))
    candidates = prominent[: next(sections, None) or None]
    has_rivals = sum(each.style.size > 1.25 * body.size for each in candidates) > 1

    def prominence(paragraph: Paragraph) -> int:
        is_one_word = paragraph.text.isascii() and " " not in paragraph.text  # often a journal's name
        doubt = 0.6 if is_one_word and has_rivals else 1
        doubt *= 0.5 if _NO_TITLE.match(paragraph.text) else 1
        return round(paragraph.style.size * doubt)

    title = max(candidates, key=prominence, default=None)
    is_outdone = title and any(
        each.style.size > 1.2 * title.style.size and _SECTION.match(each.text) for each in prominent
    )
    is_section = title and (_SECTION.fullmatch(title.text) or _FIRST_SECTION.match(title.text))
    return None if is_section or is_outdone else title


def _heads_text(paragraph: Paragraph, among: list[Paragraph]) -> bool:
    """A bold `Water Levels` straight above a paragraph is a heading, however like a name."""
    following = among[among.index(paragraph) + 1 :][:1]
    is_over_prose = any(len(each.text) > 200 and not _SECTION.match(each.text) for each in following)
    is_one_phrase = paragraph.style.is_bold and not re.search(r"[,^*]| and ", paragraph.text)
    return is_one_phrase and (is_over_prose or bool(SECTION_NUMBER.match(paragraph.text)))
