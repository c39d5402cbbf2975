"""A fraction is a short rule with glyphs above and below. It becomes one word, such as (a + b)/2."""

import re
from bisect import bisect_left
from math import inf

from agent.reading.pdf.lines import line_of
from agent.reading.pdf.shapes import Rule, Word

_NEEDS_NO_BRACKETS = re.compile(r"[\w.^]+")
_WIDEST, _REACH = 300, 20  # points
_MOST = 300
_MOST_BETWEEN = 8  # characters: spaces, accents, and the ends of lines


def with_fractions(glyphs: list[Word], rules: list[Rule]) -> list[Word]:
    bars = sorted(
        (rule for rule in rules if rule.end - rule.start < _WIDEST), key=lambda bar: bar.end - bar.start
    )
    by_height = sorted(glyphs, key=lambda glyph: glyph.y) if bars else []
    heights = [glyph.y for glyph in by_height]
    for bar in bars[:_MOST]:  # the shortest first, since one fraction may hold another
        near = by_height[bisect_left(heights, bar.at - _REACH) : bisect_left(heights, bar.at + _REACH)]
        start, end = bar.start - _REACH, bar.end + _REACH
        _fold(bar, [each for each in near if start < each.right and each.left < end and each.text.strip()])
    return [glyph for glyph in glyphs if glyph.text]


def _fold(bar: Rule, near: list[Word]) -> None:
    held = [each for each in near if bar.start - 1 < each.left and each.right < bar.end + 2]
    # The bar is level with a minus sign beside it, as no underline and no table's rule is.
    beside = next(
        (each for each in near if 0.15 < (each.y - bar.at) / each.style.size < 0.4 and each not in held), None
    )
    if not beside:
        return
    size = beside.style.size
    for stretch in _drawn_together([each for each in held if -size < each.y - bar.at < 1.25 * size]):
        above = [each for each in stretch if each.y < bar.at]
        below = [each for each in stretch if each.y > bar.at]
        if above and below:
            _join(bar, above, below, beside)
            return


def _drawn_together(glyphs: list[Word]) -> list[list[Word]]:
    """The lines over and under a fraction may be as near to its bar as its own parts are."""
    stretches: list[list[Word]] = []
    end = -inf
    for glyph in sorted(glyphs, key=lambda glyph: glyph.drawn):
        if glyph.drawn > end + _MOST_BETWEEN:
            stretches.append([])
        stretches[-1].append(glyph)
        end = glyph.drawn + len(glyph.text)
    return stretches


def _join(bar: Rule, above: list[Word], below: list[Word], beside: Word) -> None:
    """Puts the whole fraction in its first glyph, and empties the others."""
    parts = [line_of(above), line_of(below)]
    is_centred = all(abs(part.left + part.right - bar.start - bar.end) < 0.5 * part.size for part in parts)
    if is_centred and bar.end - bar.start - max(part.width for part in parts) < 0.5 * beside.style.size:
        for glyph in above + below:
            glyph.text = ""
        texts = [part.text if _NEEDS_NO_BRACKETS.fullmatch(part.text) else f"({part.text})" for part in parts]
        whole = above[0]
        whole.text = " {}/{} ".format(*texts)  # without the spaces, two and a half would be 21/2
        whole.left, whole.right, whole.y = bar.start, bar.end, beside.y
        whole.style = beside.style
