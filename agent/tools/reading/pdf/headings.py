"""Tells headings by how they differ from the body text, and gives each its level."""

import re
from collections import Counter
from itertools import pairwise

from agent.tools.reading.pdf.labels import CAPTION, SECTION_NUMBER
from agent.tools.reading.pdf.paragraphs import Block, Paragraph
from agent.tools.reading.pdf.shapes import Style

_STANDARD = re.compile(r"abstract|references|bibliography|acknowledge?ments?", re.I)
_NO_HEADING = re.compile(r"[=@\ufffd]|https?:|\. \. \.|\.{4}|[,;]$|^[•(\[“\"‘]")
_DATE = re.compile(r"(\d\d?\.? )?\w+ (\d\d?, )?(19|20)\d\d")
_WORD = re.compile(r"[^\W\d_]{3}|[\u3400-\u9fff]{2}")
_LONGEST = 160
_TOP = 2  # the document's title is above it


def mark_headings(blocks: list[Block], body: Style, bookmarks: set[str]) -> None:
    """`bookmarks` are the titles in the PDF's own table of contents."""
    listed = set(map(_key, bookmarks))
    paragraphs = [block for block in blocks if isinstance(block, Paragraph) and not block.level]
    found = {each for each in paragraphs if _may_be_heading(each) and _stands_out(each, body, listed)}
    headings = _those_over_text(blocks, found)
    numbered: dict[tuple[float, bool, bool], Counter[int]] = {}
    for heading in headings:
        if depth := _numbered_depth(heading):
            numbered.setdefault(_rank(heading), Counter())[depth] += 1
    ranks = Counter(map(_rank, headings))
    # A size that is used once says little about the levels below it.
    ladder = sorted((rank for rank in ranks if ranks[rank] > 1 or len(headings) < 6), reverse=True)
    for heading in headings:
        rank = _rank(heading)
        by_size = (
            numbered[rank].most_common(1)[0][0] if rank in numbered else 1 + sum(r > rank for r in ladder)
        )
        depth = _numbered_depth(heading) or by_size
        heading.level = min(_TOP + (0 if _STANDARD.fullmatch(heading.text) else depth - 1), 6)


def _may_be_heading(paragraph: Paragraph) -> bool:
    text = paragraph.text
    is_short = (
        len(paragraph.lines) <= 3
        and len(text) <= _LONGEST
        and not (_DATE.fullmatch(text) and not paragraph.style.is_bold)
    )
    return is_short and bool(_WORD.search(text)) and not (CAPTION.match(text) or _NO_HEADING.search(text))


def _stands_out(paragraph: Paragraph, body: Style, bookmarks: set[str]) -> bool:
    text, style = paragraph.text, paragraph.style
    if style.size > 1.15 * body.size or _STANDARD.fullmatch(text):
        return not text[0].islower() or _key(text) in bookmarks
    if style != body and _key(text) in bookmarks:
        return True
    if style.size < 0.85 * body.size or text[0].islower() or (style.is_fixed and not body.is_fixed):
        return False
    words = [word for line in paragraph.lines for word in line.words if _WORD.search(word.text)]
    is_set_apart = style.font != body.font and all(word.style.font != body.font for word in words)
    if numbering := SECTION_NUMBER.match(text):
        is_subsection = numbering[2] and len(paragraph.lines) == 1 and len(text) < 60
        return bool(is_set_apart or text.isupper() or (is_subsection and not text.endswith(".")))
    if text.endswith((".", ":")):
        return False
    if style.is_bold:
        return is_set_apart and all(word.style.is_bold for word in words)
    # A publisher's fonts often have names that say nothing of their weight.
    return (is_set_apart and not style.is_italic and len(text) < 80) or (
        text.isupper() and 5 < len(text) < 60
    )


def _those_over_text(blocks: list[Block], candidates: set[Paragraph]) -> list[Paragraph]:
    """A heading leads to prose, a table or a lesser heading. The labels in a figure lead to each other."""
    kept: list[Paragraph] = []
    for block, following in reversed(list(pairwise(blocks))):
        if not isinstance(block, Paragraph) or block not in candidates:
            continue
        depth = _numbered_depth(block)
        if not isinstance(following, Paragraph):
            leads_on = True
        elif following in candidates:
            is_above = _rank(block) > _rank(following) or 0 < depth < _numbered_depth(following)
            leads_on = is_above and kept[-1:] == [following]
        else:
            leads_on = depth > 0 or len(following.text) > 30 or following.style.size < block.style.size
        if leads_on:
            kept.append(block)
    return kept


def _rank(heading: Paragraph) -> tuple[float, bool, bool]:
    style = heading.style
    return round(style.size * 2) / 2, style.is_bold, not style.is_italic


def _numbered_depth(heading: Paragraph) -> int:
    if not (numbering := SECTION_NUMBER.match(heading.text)):
        return 0
    is_lettered = numbering[1] not in "IVX" and len(numbering[1]) == 1 and numbering[1].isalpha()
    return 1 + numbering[2].count(".") + (is_lettered and heading.style.is_italic)


def _key(title: str) -> str:
    return re.sub(r"[\W\d_]", "", title.casefold())
