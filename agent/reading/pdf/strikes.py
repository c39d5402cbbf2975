"""Words that are struck out say the opposite of those that are not, so they are marked as ~~such~~."""

from bisect import bisect_left

from agent.reading.pdf.shapes import Rule, Word

_HIGHEST = 8  # points above the baseline
_MOST = 300


def mark_strikes(glyphs: list[Word], rules: list[Rule]) -> None:
    by_height = sorted(glyphs, key=lambda glyph: glyph.y) if rules else []
    heights = [glyph.y for glyph in by_height]
    for rule in rules[:_MOST]:
        near = by_height[bisect_left(heights, rule.at) : bisect_left(heights, rule.at + _HIGHEST)]
        if struck := sorted((each for each in near if _is_crossed(each, rule)), key=lambda each: each.left):
            _mark(struck, rule)


def _is_crossed(glyph: Word, rule: Rule) -> bool:
    is_along = rule.start - 1 < glyph.left and glyph.right < rule.end + glyph.style.size / 2
    return is_along and 0.18 < (glyph.y - rule.at) / glyph.style.size < 0.45 and not glyph.text.isspace()


def _mark(struck: list[Word], rule: Rule) -> None:
    """A chart's grid runs through labels too, but goes on beyond them."""
    first, last = struck[0], struck[-1]
    fits = max(first.left - rule.start, rule.end - last.right) < 0.5 * first.style.size
    is_covered = sum(each.right - each.left for each in struck) > 0.6 * (rule.end - rule.start)
    if fits and is_covered and sum(letter.isalnum() for each in struck for letter in each.text) > 1:
        first.text = f"~~{first.text}"
        last.text += "~~"
