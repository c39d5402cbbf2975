"""Every document that holds some words: how often, and one line where it does."""

import asyncio
import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from agent.history.sources import Source
from agent.retrieval.across import Documents
from agent.text.passages import Pages, Span, page_starts, sentence_around

_LINE = 100  # characters on each side of the words


class Holder(NamedTuple):
    source: Source
    times: int
    span: Span  # of the line, in the document
    line: str
    page: int | None
    lacks_capitals: bool  # it has only "mimic", where MIMIC was asked for


class _Folded(dict[int, str]):
    """Letter case and accents taken away, a character for a character, so that offsets hold."""

    def __missing__(self, code: int) -> str:
        self[code] = folded = (
            unicodedata.normalize("NFD", chr(code))[0] if code < 0x3000 else chr(code)
        ).lower()[0]
        return folded


_FOLDED = _Folded({ord(a): b for a, b in zip("µłŁøØđĐ₀₁₂₃₄₅₆₇₈₉", "μlloodd0123456789", strict=True)})
_PART = re.compile(r"[^\W\d_]+(?:\+\+|#)?|\d+(?:,\d{3}\b)*")
_ACRONYM = re.compile("[A-Z]{2}")
_THOUSANDS = re.compile(r",|(?<=\d)(?=(?:\d{3})+$)")


async def holders(
    documents: Documents, catalogue: Mapping[str, Source], words: str
) -> tuple[list[Holder], bool]:
    """Most mentions first; and whether the words stand together, as they must if they do anywhere."""
    typed = _PART.findall(unicodedata.normalize("NFC", words).translate(_FOLDED))[:40]
    parts = [_THOUSANDS.sub(",?", re.escape(each)) for each in typed]
    if not parts:
        return [], True
    together, apart = _pattern(r"[\W_]{0,4}".join(parts)), [_pattern(each) for each in parts]
    is_acronym = bool(_ACRONYM.search(words))
    found: dict[bool, list[Holder]] = {True: [], False: []}
    for name in await documents.holding(words):
        if name in catalogue:
            text = await documents.read(name)
            if held := await asyncio.to_thread(
                _holder, catalogue[name], text, together, [] if found[True] else apart, is_acronym
            ):
                found[held[1]].append(held[0])
    ranked = sorted(found[True] or found[False], key=lambda each: (each.lacks_capitals, -each.times))
    return ranked, bool(found[True])


def _pattern(words: str) -> re.Pattern[str]:
    """Whole words, where the script has spaces. A plural counts, and so does a number that is joined on."""
    before = "" if not words[0].isascii() else r"(?<!\d)" if words[0].isdigit() else "(?<![a-z])"
    after = "" if not words[-1].isascii() else r"(?!\d)" if words[-1].isdigit() else "s?(?![a-z])"
    return re.compile(before + words + after)


def _holder(
    source: Source, text: str, together: re.Pattern[str], apart: list[re.Pattern[str]], is_acronym: bool
) -> tuple[Holder, bool] | None:
    folded = text.lower() if text.isascii() else text.translate(_FOLDED)
    is_together = bool(matches := list(together.finditer(folded)))
    if not (matches := matches or min((list(each.finditer(folded)) for each in apart), key=len, default=[])):
        return None
    capitals = [each for each in matches if is_acronym and _ACRONYM.search(text, *each.span())]
    start, end = (capitals or matches)[0].span()
    sentence = sentence_around(text, Span(start, end))
    # No word or figure is cut in two.
    first = (
        sentence.start
        if start - sentence.start <= _LINE
        else text.find(" ", start - _LINE, start) + 1 or start
    )
    last = sentence.end if sentence.end - end <= _LINE else max(text.rfind(" ", end, end + _LINE), end)
    span = Span(first, last)
    page, lacks_capitals = Pages(page_starts(text), len(text)).at(start), is_acronym and not capitals
    return Holder(source, len(matches), span, span.of(text), page, lacks_capitals), is_together
