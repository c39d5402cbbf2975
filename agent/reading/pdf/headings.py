"""Tells headings by how they differ from the body text, and gives each its level."""

import re
from collections import Counter
from itertools import pairwise

from agent.reading.pdf.cells import cut_at_gaps
from agent.reading.pdf.labels import CAPTION, SECTION_NUMBER
from agent.reading.pdf.paragraphs import Block, Paragraph
from agent.reading.pdf.shapes import Style

_STANDARD = re.compile(r"abstract|references|bibliography|acknowledge?ments?", re.I)
_NO_HEADING = re.compile(r"[@©\ufffd\\{}]|^\D.*=|https?:|\. \. \.|\.{4}|[,;]$|^[•(\[“\"‘]")
_DATE = re.compile(r"(\d\d?\.? )?\w+ (\d\d?, )?(19|20)\d\d")
_WORD = re.compile(r"[^\W\d_]{3}|[\u3400-\u9fff]{2}")
_LONGEST = 160


def mark_headings(blocks: list[Block], body: Style, bookmarks: set[str]) -> None:
    """`bookmarks` are the titles in the PDF's own table of contents."""
    listed = set(map(_key, bookmarks))
    paragraphs = [block for block in blocks if isinstance(block, Paragraph) and not block.level]
    found = {each for each in paragraphs if _may_be_heading(each) and _stands_out(each, body, listed)}
    headings = _those_over_text(blocks, found)
    for heading, depth in zip(headings, _depths(headings), strict=True):
        heading.level = min(1 + (1 if _STANDARD.fullmatch(heading.text) else depth), 6)


def _depths(headings: list[Paragraph]) -> list[int]:
    """By a heading's number, or else by those of the headings in its type, or else by its size."""
    is_roman = any(heading.text.startswith("II. ") for heading in headings)
    depths = [_numbered_depth(heading, is_roman) for heading in headings]
    ranks = [_rank(heading) for heading in headings]
    numbered = Counter((rank, depth) for rank, depth in zip(ranks, depths, strict=True) if depth)
    usual = dict(each for each, _ in reversed(numbered.most_common()))
    # A size that is used once says little about the levels below it.
    ladder = [rank for rank, count in Counter(ranks).items() if count > 1 or len(headings) < 6]
    return [
        depth or usual.get(rank) or 1 + sum(other > rank for other in ladder)
        for rank, depth in zip(ranks, depths, strict=True)
    ]


def _may_be_heading(paragraph: Paragraph) -> bool:
    text, last = paragraph.text, paragraph.lines[-1]
    if len(paragraph.lines) > 3 or len(text) > _LONGEST or not _WORD.search(text):
        return False
    is_date = _DATE.fullmatch(text) and not paragraph.style.is_bold
    is_spread = len(cut_at_gaps(last, 3 * last.size)) > 1 + bool(
        re.match(r"[\d.]+ ", text) and not text[-1].isdigit()
    )
    return not (is_date or is_spread or CAPTION.match(text) or _NO_HEADING.search(text))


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
        elif following.text[0].islower() and following.lines[0].y < block.lines[0].y:
            leads_on = False  # a footer, with the sentence before it going on in the next column or page
        elif following in candidates:
            is_above = _rank(block) > _rank(following) or (depth > 0 and _numbered_depth(following) > 0)
            leads_on = is_above and kept[-1:] == [following]
        else:
            leads_on = depth > 0 or len(following.text) > 30 or following.style.size < block.style.size
        if leads_on:
            kept.append(block)
    return kept


def _rank(heading: Paragraph) -> tuple[float, bool, bool]:
    style = heading.style
    return round(style.size * 2) / 2, style.is_bold, not style.is_italic


def _numbered_depth(heading: Paragraph, is_roman: bool = False) -> int:
    """Where sections are I and II, subsections are A and B, and theirs are 1 and 2."""
    if not (number := SECTION_NUMBER.match(heading.text)):
        return 0
    if is_roman and not number[2]:
        return 3 if number[1].isdigit() else 1 if number[1][0] in "IVX" else 2
    return 1 + number[2].count(".")


def _key(title: str) -> str:
    return re.sub(r"[\W\d_]", "", title.casefold())
