"""Finds a figure or a quotation in a source, which may be tens of megabytes long."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from agent.claims.answer.literals import QUOTED_WORD, LiteralSpan
from agent.claims.matching.units import FOOTNOTE, words_only
from agent.text.amounts import Amount, amounts, in_words, names_scale
from agent.text.numbers import decimal_mark, spellings
from agent.text.passages import Span
from agent.text.terms import UNSPACED
from agent.text.units import units_differ

# One string search holds the interpreter's lock throughout, so a long text is searched a block at a time.
_BLOCK = 100_000
LONGEST_QUOTATION = 4_000
_MOST_LOOKS = 600  # at digits that may be the figure
_MARGIN = 60  # characters, to hold a number's scale, unit and range
_ROW = 600  # characters, to tell whether it stands in a row
_HEADING_ABOVE = 2_000  # characters
_OMISSION = re.compile(r"\]\([^)\s]*\)|\.{3}|…|\[[^\]]{0,60}\](?!\()")
# Between two words of a quotation: a link's target, a footnote, a page break, a JSON escape, any punctuation.
_BETWEEN = (
    rf"(?:\]\([^)\s]{{0,300}}\)|<(?:/?sup|https?://[^\s>]{{0,300}})>|{FOOTNOTE}|\[Page \d+\]"
    r"|(?<=<sup>)\d+|\\[nrt]|[\W_]){0,200}"
)
_LETTER = rf"[^\W_{UNSPACED}]"
# Letter case is off here, since folding these wide ranges would take most of the time to compile a pattern.
_BOUNDARY = rf"(?-i:(?<!{_LETTER})|(?!{_LETTER})|(?<=\\[nrt]))"


def occurrences(wanted: LiteralSpan, text: str, *within: Span) -> Iterator[Span]:
    if wanted.amount:
        return _of_figure(wanted.amount, text, within)
    return (found for span in within for found in quotation_in(wanted.text, text, span))


def _of_figure(wanted: Amount, text: str, within: Sequence[Span]) -> Iterator[Span]:
    mark = decimal_mark(text)
    patterns = list(dict.fromkeys(map(spellings, (wanted.plain, *sorted(wanted.meanings)))))
    if word := in_words(wanted.plain) or in_words(wanted.plain.rstrip("0")):  # as in "five hundred"
        patterns += re.compile(word), re.compile(word.title())
    blocks = [block for span in within for block in _blocks(span, _MARGIN)]
    hits = (hit for pattern in patterns for block in blocks for hit in pattern.finditer(text, *block))
    for hit in islice(hits, _MOST_LOOKS):
        start = max(hit.start() - _MARGIN, 0)
        line = max(text.rfind("\n", max(start - _ROW, 0), start) + 1, start - _ROW, 0)
        near = words_only(text[line : hit.end() + _ROW])[start - line : hit.end() + _MARGIN - line]
        for found in amounts(near, mark):
            span = Span(start + found.span.start, start + found.span.end)
            if span.start <= hit.start() < span.end and _agrees(wanted, found, text, span):
                yield span


def _agrees(wanted: Amount, found: Amount, text: str, span: Span) -> bool:
    """A bare number may take its scale or its unit from a heading."""
    if units_differ(wanted.unit, found.unit):
        return False
    above = text[max(span.start - _HEADING_ABOVE, 0) : span.start]
    if wanted.unit == "%" and not found.unit and not _may_be_percentage(found, text, span, above):
        return False
    if wanted.has_value_of(found):
        return True
    is_bare = wanted.scale and not found.scale and wanted.plain in found.values
    return (
        bool(is_bare)
        and names_scale(above, wanted.scale)
        and not text[span.end : span.end + 2].strip().isalpha()
    )


def _may_be_percentage(found: Amount, text: str, span: Span, above: str) -> bool:
    """It is a decimal or a cell, or else no word follows it and the sign is near."""
    after = text[span.end : span.end + 24]
    is_counting = re.match(r" [^\W\d]", after)
    return not is_counting and (not found.number.isdecimal() or "|" in after or "%" in above + after)


def unbroken_runs(quotation: str) -> list[list[str]]:
    """Its words, between its ellipses and editorial brackets."""
    runs = [words for piece in _OMISSION.split(quotation) if (words := QUOTED_WORD.findall(piece))]
    return runs or [QUOTED_WORD.findall(quotation)]


def quotation_in(quotation: str, text: str, within: Span) -> Iterator[Span]:
    pieces = unbroken_runs(quotation)
    for start, end in _blocks(within, LONGEST_QUOTATION):
        block = text[start:end]
        lowered = block.lower()
        if all(word.lower() in lowered for words in pieces for word in words):
            yield from (Span(start + each.start, start + each.end) for each in _in_order(pieces, block))


def _in_order(pieces: list[list[str]], block: str) -> Iterator[Span]:
    first, *rest = map(_pattern, pieces)
    for opening in first.finditer(block):
        end = opening.end()
        for pattern in rest:
            if not (following := pattern.search(block, end, opening.start() + LONGEST_QUOTATION)):
                break
            end = following.end()
        else:
            yield Span(opening.start(), end)


def _pattern(words: list[str]) -> re.Pattern[str]:
    """Whole words: "possible" is not in "impossible", nor 14 in 114, nor 7.3 in 73."""
    escaped = [re.escape(words[0])]
    for before, word in pairwise(words):
        is_fraction = before[-1].isdecimal() and word.isdecimal() and len(word) != 3
        escaped.append(rf"(?!\d){_BETWEEN}+{word}" if is_fraction else f"{_BETWEEN}+{re.escape(word)}")
    return re.compile(f"{_BOUNDARY}{''.join(escaped)}{_BOUNDARY}", re.IGNORECASE)


def _blocks(within: Span, overlap: int) -> Iterator[Span]:
    return (Span(start, min(start + _BLOCK + overlap, within.end)) for start in range(*within, _BLOCK))
