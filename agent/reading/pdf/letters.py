"""Glyphs that are not letters one for one: ligatures, loose accents, and shapes that stand in for letters."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from agent.reading.pdf.shapes import Word
from agent.reading.wrapping import BROKEN

UNKNOWN = "\ufffd"
RIGHT_TO_LEFT = "\u0590-\u065f\u066a\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # less the digits

_RIGHT_TO_LEFT = re.compile(f"[{RIGHT_TO_LEFT}]")
# Ligatures, Arabic letters in their joined shapes, radicals used as characters, and mathematical alphabets.
_STAND_IN = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2e80-\u2fdf\uf900-\ufaff\U0001d400-\U0001d7ff]")
_NO_LETTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff]")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_BULLETS = str.maketrans(dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf076", "•"))  # as Word draws them
_SYMBOL_FONT = re.compile(r"(?:Standard)?(Sym(?:bol|bolsPS|L)|Webdings|Wingdings) ?([23])?(?:MT|[-,]\w+)?")
_MISNAMED_SYMBOL, _MISNAMED_DINGBAT = re.compile("[A-Za-z\uf020-\uf0ff]"), re.compile("[!-\xff\uf020-\uf0ff]")
_TEX_CODES = str.maketrans(
    dict(
        zip(
            "\x10\x11\x15\x16\x1b\x1c\x1d\x1e\x1f\x88",
            [*"“”–—", "ff", "fi", "fl", "ffi", "ffl", "•"],
            strict=True,
        )
    )
)
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_BACKWARDS = re.compile("[اأإآ]ل|هللا?")  # no font makes one glyph of these, and all do of their reverse
# The vowel signs of Hebrew and Arabic, and the scripts from Devanagari to Khmer.
_CLUSTER = re.compile("[\u0591-\u05c7\u064b-\u065f\u0900-\u109f\u1780-\u17ff]")
_NEIGHBOURS = 30


def is_right_to_left(text: str) -> bool:
    return bool(_RIGHT_TO_LEFT.search(text))


def is_unreadable(text: str) -> bool:
    return text.count(UNKNOWN) > len(text) / 2


def is_accent(text: str) -> bool:
    return text in _ACCENTS


def near_accents(text: str) -> Iterator[int]:
    """The places of the letters that an accent may belong to."""
    for accent in _ACCENT.finditer(text):
        yield from range(max(accent.start() - _NEIGHBOURS, 0), min(accent.end() + _NEIGHBOURS, len(text)))


def has_clusters(text: str) -> bool:
    return bool(_CLUSTER.search(text))


def ligature_text(letters: str) -> str:
    return letters[::-1] if _BACKWARDS.fullmatch(letters) else letters


def as_letters(glyphs: list[Word]) -> list[Word]:
    for glyph in glyphs:
        if not (glyph.text.isascii() and glyph.text.isprintable()) or _symbol_font(glyph.style.font):
            glyph.text = _plain(glyph.text, glyph.style.font)
    glyphs = [glyph for glyph in glyphs if glyph.text]
    text = "".join([glyph.text for glyph in glyphs])
    if _ACCENT.search(text) or is_right_to_left(text):
        glyphs = _with_accents_placed(glyphs)
    if has_clusters(text) and " " in text:
        _close_up_clusters(glyphs)
    return glyphs


@lru_cache(maxsize=4096)
def _plain(glyph: str, font: str) -> str:
    """The letters that a reader would type to search for it."""
    text = glyph.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _STAND_IN.sub(lambda shape: unicodedata.normalize("NFKC", shape[0]), text)
    text = text.translate(_BULLETS if font else _TEX_CODES).replace("\xad", BROKEN)
    if name := _symbol_font(font):
        from agent.reading.formats.office import drawn

        misnamed = _MISNAMED_SYMBOL if name == "Symbol" else _MISNAMED_DINGBAT
        text = misnamed.sub(lambda code: drawn(code[0], name), text)
    return _NO_LETTER.sub(UNKNOWN, _INVISIBLE.sub("", text))


@lru_cache(maxsize=256)
def _symbol_font(font: str) -> str:
    """The name that Word has for it, if it draws μ for m, or a tick for ü."""
    if not (found := _SYMBOL_FONT.fullmatch(font)):
        return ""
    return "Symbol" if found[1].startswith("Sym") else " ".join(filter(None, found.groups()))


def _close_up_clusters(glyphs: list[Word]) -> None:
    """A cluster of several glyphs is given the width of its first, and the rest would pass for a space."""
    for glyph, following in pairwise(sorted(glyphs, key=lambda glyph: (round(glyph.y), glyph.left))):
        is_near = glyph.y == following.y and following.left - glyph.right < glyph.style.size
        if is_near and has_clusters(glyph.text) and not following.text.isspace():
            glyph.right, following.follows_space = max(glyph.right, following.left), False


def _with_accents_placed(glyphs: list[Word]) -> list[Word]:
    """An accent or a vowel sign that was drawn by itself goes to the letter that it stands over."""
    kept: list[Word] = []
    follows_accent = False
    for index, glyph in enumerate(glyphs):
        mark = _as_mark(glyph.text)
        if mark and (letter := _under(glyph, glyphs[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS])):
            letter.text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + mark)
            follows_accent = True
            continue
        if follows_accent and kept:
            glyph.follows_space = abs(glyph.left - kept[-1].right) > 0.15 * glyph.style.size
        kept.append(glyph)
        follows_accent = False
    return kept


@lru_cache(maxsize=4096)
def is_vowel_sign(text: str) -> bool:
    return is_right_to_left(text) and all(map(unicodedata.combining, text))


@lru_cache(maxsize=4096)
def _as_mark(text: str) -> str:
    return text if is_vowel_sign(text) else _ACCENTS.get(text, "")


def _under(mark: Word, nearby: list[Word]) -> Word | None:
    middle, size = (mark.left + mark.right) / 2, mark.style.size
    reach = 0 if mark.text in _ACCENTS else size / 2
    letters = [
        each
        for each in nearby
        if each.text[:1].isalpha()
        and not _as_mark(each.text)
        and each.left - reach < middle < each.right + reach
        and abs(each.y - mark.y) < 0.6 * size + reach
    ]
    return min(letters, key=lambda each: abs((each.left + each.right) / 2 - middle), default=None)
