"""The glyphs of a page, from pdfium, each with its text, its place and its style."""

import ctypes
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate, compress, pairwise, repeat

import pypdfium2 as pdfium
from pypdfium2 import raw

from agent.reading.pdf.calls import code_at, get_box, get_origin, is_generated, is_unnamed, owner_of
from agent.reading.pdf.fonts import setting_of
from agent.reading.pdf.letters import (
    UNKNOWN,
    has_clusters,
    is_accent,
    is_right_to_left,
    is_vowel_sign,
    ligature_text,
    near_accents,
)
from agent.reading.pdf.shapes import Style, Word, turning
from agent.reading.pdf.tex_signs import hangs, tex_sign
from agent.reading.wrapping import BROKEN

_LINE_END_HYPHEN = "\x02"  # pdfium's code for one
_PLAIN = "!-/:-_a-~À-ɏͰ-ԯ"  # letters and signs that stand where they are placed. Digits and accents may not
_PIECE = re.compile(f"[{_PLAIN}]+|.", re.DOTALL)
_WIDEST_LETTERS = 0.7  # ems on average. Any wider, and there may be gaps between them
_Box = tuple[float, float, float, float]


def read_glyphs(page: pdfium.PdfPage, unseen: set[int]) -> dict[int, list[Word]]:
    """Single glyphs and runs of plain ones, in the order of drawing, by the angle at which they stand."""
    by_angle: dict[int, list[Word]] = defaultdict(list)
    with closing(page.get_textpage()) as text_page:
        last_box = None
        for angle, glyph, box in _characters(text_page.raw, page.get_bbox(), unseen):
            glyphs = by_angle[angle]
            if glyphs and (last := glyphs[-1]).left == glyph.left and _is_one_glyph(last, glyph):
                # pdfium turns right-to-left text round letter by letter, even within a glyph.
                is_turned = box == last_box and is_right_to_left(glyph.text)
                last.text = ligature_text(glyph.text + last.text if is_turned else last.text + glyph.text)
                last.right = max(last.right, glyph.right)
            else:
                glyphs.append(glyph)
            last_box = box
        if 0 in by_angle:
            _place_by_ink(by_angle[0], text_page)
            if has_clusters("".join([glyph.text for glyph in by_angle[0]])):
                by_angle[0] += _lone_spaces(page, by_angle[0][0].style)
    return by_angle


def _characters(text: object, visible: _Box, unseen: set[int]) -> Iterator[tuple[int, Word, float]]:
    """Each with its angle, and the left of its box.

    Calls to pdfium are most of the time that a PDF takes, so a run of plain letters is measured by its ends.
    """
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    at_x, at_y, at_box = ctypes.pointer(x), ctypes.pointer(y), ctypes.pointer(box)
    codes, unnamed = _codes(text)
    pieces = _pieces(codes, unnamed)[::-1]
    page_left, bottom, page_right, top = visible
    run, follows_space = None, False
    while pieces:
        first, end = pieces.pop()
        letters, last = codes[first:end], end - 1
        if letters in "\n\r " and is_generated(text, first):
            follows_space = True
            continue
        if (owner := owner_of(text, first)) != run:
            run, (style, angle) = owner, setting_of(text, first)
            cos, sin = turning(angle)
        get_origin(text, first, at_x, at_y)
        get_box(text, last, at_box)
        left, baseline, right, box_left = x.value, -y.value, box.right, box.left
        is_off_page = right < page_left or box_left > page_right or box.top < bottom or box.bottom > top
        if angle:
            left, baseline = left * cos - baseline * sin, left * sin + baseline * cos
            right = max(box.left * cos, box.right * cos) + max(box.bottom * sin, box.top * sin)
        if first == last:
            letters = _letter(text, first, letters, style, first in unnamed)
        elif (
            not 0 < right - left < _WIDEST_LETTERS * style.size * len(letters)
            or owner_of(text, last) != run
            or hangs(style.font)
            or is_off_page
        ):
            pieces += ((index, index + 1) for index in reversed(range(first, end)))
            continue
        if is_off_page or run in unseen:
            continue
        yield angle, Word(letters, left, max(left, right), baseline, style, first, follows_space), box_left
        follows_space = False


def _codes(text: object) -> tuple[str, set[int]]:
    """One character for each glyph, and the places of those that their fonts do not name."""
    places = range(raw.FPDFText_CountChars(text))
    codes = list(map(code_at, repeat(text), places))
    unnamed = compress(places, map(is_unnamed, repeat(text), places))
    if max(codes, default=0) > sys.maxunicode:
        codes = [code if code <= sys.maxunicode else ord(UNKNOWN) for code in codes]
    return "".join(map(chr, codes)), set(unnamed)


def _pieces(codes: str, unnamed: set[int]) -> list[tuple[int, int]]:
    """Where each starts and ends. An accent, or a script that runs leftwards, needs each letter's place."""
    if is_right_to_left(codes):
        return list(pairwise(range(len(codes) + 1)))
    apart = list(codes)
    for index in unnamed.union(near_accents(codes)):
        apart[index] = UNKNOWN
    return list(pairwise(accumulate(map(len, _PIECE.findall("".join(apart))), initial=0)))


def _is_one_glyph(first: Word, second: Word) -> bool:
    return first.y == second.y and not any(
        each.text.isspace() or is_accent(each.text) for each in (first, second)
    )


def _letter(text: object, index: int, code: str, style: Style, has_no_name: bool) -> str:
    if code == _LINE_END_HYPHEN and raw.FPDFText_IsHyphen(text, index):
        return BROKEN
    # A font with no name is one of TeX's bitmaps, whose codes are mostly ASCII.
    if code == "\0" or (style.font and has_no_name):
        return tex_sign(style.font, ord(code)) or UNKNOWN
    return code


def _place_by_ink(glyphs: list[Word], text_page: pdfium.PdfTextPage) -> None:
    """Some glyphs are drawn well away from where they are placed."""
    for glyph in glyphs:
        size = glyph.style.size
        if glyph.text.isdecimal():  # a font may have raised digits of its own, named like any other
            if glyph.y + text_page.get_charbox(glyph.drawn)[1] > 0.25 * size:
                glyph.y -= 0.4 * size
        elif glyph.text > "\u0590" and is_vowel_sign(glyph.text):
            glyph.left, _, glyph.right, _ = text_page.get_charbox(glyph.drawn)
        elif hangs(glyph.style.font):
            _, bottom, _, top = text_page.get_charbox(glyph.drawn)
            glyph.y = size / 4 - (bottom + top) / 2


def _lone_spaces(page: pdfium.PdfPage, style: Style) -> Iterator[Word]:
    """pdfium leaves out a space that is drawn by itself, as a browser draws those between clusters."""
    for shape in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=1):
        left, bottom, right, _ = shape.get_bounds()
        if right - left < 0.01:
            yield Word(" ", left, left + 1, -bottom, style, sys.maxsize, False)
