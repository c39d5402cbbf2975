"""What a document's first page says about it. What the file states counts only if the page bears it out."""

import re
from typing import NamedTuple

from agent.reading.pdf.byline import Byline, authors, byline_under
from agent.reading.pdf.labels import letters_of
from agent.reading.pdf.paragraphs import Block, Paragraph
from agent.reading.pdf.shapes import Line, Page, Style
from agent.reading.pdf.title import box_of, text_of, title_among
from agent.reading.wrapping import mended

_MOST_COVERS = 2
_ABSTRACT = re.compile(r"^\W*(abstract|a b s t r a c t|summary)\b", re.IGNORECASE | re.MULTILINE)
_INTRODUCTION = re.compile(r"^[\W\dI]*(introduction|background)\W*$", re.IGNORECASE | re.MULTILINE)
_ARCHIVE = re.compile(
    r"repository|to cite this|citation for (the )?(published|this)|take.?down|general rights"
    r"|terms (of use|(and|&) conditions)|downloaded from|open.access archive|researchgate|jstor|escholarship"
    r"|(accepted|author|published|publisher.s) (manuscript|version)",
    re.IGNORECASE,
)


class Front(NamedTuple):
    text: str  # of the whole page
    title: str = ""
    authors: tuple[str, ...] = ()
    heading: tuple[Paragraph, ...] = ()  # the title where it stands
    credits: tuple[Paragraph, ...] = ()  # banners and names, which stand out as headings do


def front_of(pages: list[Page], blocks: list[list[Block]], stated: dict[str, str], body: Style) -> Front:
    """Of the paper's own first page, which an archive may have put a cover before."""
    printed = [(page.sheets[0].lines, own) for page, own in zip(pages, blocks, strict=True) if own]
    fronts = (_front(lines, own, stated, body) for lines, own in printed[: 1 + _MOST_COVERS])
    first = next(fronts, Front(""))
    if not _INTRODUCTION.search(first.text):
        for later in fronts:
            if _is_cover(first, later):
                covers = (*first.credits, *first.heading)
                return later._replace(text=f"{later.text}\n{first.text}", credits=(*later.credits, *covers))
            if len(later.text) > 1000:
                break
    return first


def paragraphs_of(blocks: list[Block]) -> list[Paragraph]:
    return [block for block in blocks if isinstance(block, Paragraph)]


def _is_cover(first: Front, later: Front) -> bool:
    has_abstract = bool(_ABSTRACT.search(later.text))
    is_repeated = len(later.title) > 20 and letters_of(later.title) in letters_of(first.text)
    if not later.heading or (first.authors and not later.authors and later.title == first.title):
        return False
    if _ARCHIVE.search(first.text):
        return is_repeated or (bool(later.authors) and (has_abstract or not _ABSTRACT.search(first.text)))
    return bool(later.authors) and has_abstract and (is_repeated or not _ABSTRACT.search(first.text))


def _front(lines: list[Line], blocks: list[Block], stated: dict[str, str], body: Style) -> Front:
    paragraphs = paragraphs_of(blocks)
    page = mended("\n".join(each.text for each in paragraphs))
    if not (title := title_among(paragraphs, lines, stated["Title"], body)):
        is_borne_out = all(word in page.casefold() for word in re.findall(r"\w+", stated["Title"].casefold()))
        names = authors(Byline([], [], False), stated["Author"], page)
        return Front(page, stated["Title"] if is_borne_out else "", tuple(names))
    byline = byline_under(box_of(title), lines)
    names = authors(byline, stated["Author"], mended("\n".join(line.text for line in lines)) + page)
    credits = [each for each in paragraphs if any(each.box.meets(line.box) for line in byline.lines)]
    banners = paragraphs[: paragraphs.index(title[0])]
    return Front(page, mended(text_of(title)), tuple(names), tuple(title), (*banners, *credits))
