"""The text of a line: where its spaces are, and its raised and lowered characters kept apart."""

import re
from collections.abc import Iterator
from itertools import groupby

from agent.reading.pdf.direction import in_reading_order
from agent.reading.pdf.letters import UNKNOWN, is_right_to_left
from agent.reading.pdf.shapes import Word
from agent.reading.wrapping import BROKEN

_TEX_LOGO = re.compile(r"L\^A ?T_?E ?X")
_SPACE = 0.17  # ems
_NEEDS_NO_RAISING = re.compile(r"[\[(].*[\])]|st|nd|rd|th|[^\w]+")
_SIMPLE = re.compile(r"[-−+]?[\d.,–]*\w")
_UNNAMED_BULLET = re.compile(f"^{UNKNOWN}(?= \\w\\w)")


def text_of(words: list[Word], baseline: float, size: float) -> str:
    """`words` go from left to right."""

    def height(word: Word) -> str:
        if baseline - word.y > 0.2 * size:
            return "^"
        return "_" if word.y - baseline > 0.08 * size and word.style.size < 0.9 * size else ""

    is_mixed = is_right_to_left("".join([word.text for word in words]))
    heights = {word: height(word) for word in words}
    if "^" in heights.values():
        # A lowered and a raised run may stand one over the other, and must not be shuffled together.
        runs = groupby(words, lambda word: bool(heights[word]))
        words = [word for _, run in runs for word in sorted(run, key=height, reverse=True)]
    pieces: list[str] = []
    was_marked = False
    for mark, group in groupby(_spaced(words, size, is_mixed), lambda each: heights[each[1]]):
        texts = [text for space, word in group for text in (space, word.text) if text]
        raised = "".join(texts).strip() if mark else ""
        marked = _marked(raised, mark, "".join(pieces[-1:]))
        if marked != raised:
            texts = [" ", marked] if texts[0] == " " else [marked]
        elif was_marked and texts[0][0].isalnum():  # or `^1` before `2 cases` would be another number
            pieces.append(" ")
        pieces += texts
        was_marked = marked != raised
    text = in_reading_order(pieces) if is_mixed else "".join(pieces)
    text = _TEX_LOGO.sub("LaTeX", text).replace("\u0338 =", "≠").replace("\u0338=", "≠").replace("↦→", "↦")
    return _UNNAMED_BULLET.sub("•", " ".join(text.split()))


def _spaced(words: list[Word], size: float, by_place_alone: bool) -> Iterator[tuple[str, Word]]:
    last, end = None, words[0].left
    for word in words:
        gap = (word.left - end) / size
        # pdfium also reports a space where the font changes in mid-word.
        is_told = (
            word.follows_space and not by_place_alone and (gap > 0.06 or (last and last.style == word.style))
        )
        is_told = is_told and gap > -0.3
        yield " " if last and (gap > _SPACE or is_told) and not last.text.endswith(BROKEN) else "", word
        last, end = word, max(end, word.right)


def _marked(text: str, mark: str, before: str) -> str:
    """As on a web page: 10^5 and $450^2 must not run together, and H2O may."""
    is_in_a_name = mark == "_" and text.isdecimal() and before[-1:].isalpha()
    if not text or is_in_a_name or _NEEDS_NO_RAISING.fullmatch(text):
        return text
    return mark + text if _SIMPLE.fullmatch(text) else f"{mark}({text})"
