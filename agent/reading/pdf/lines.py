"""Glyphs into words, and words into lines."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from agent.reading.pdf.letters import is_right_to_left
from agent.reading.pdf.line_text import text_of
from agent.reading.pdf.shapes import Line, Word, usual_style

_WIDE_GAP = 0.8  # ems
_MOST_NEIGHBOURS = 200


@dataclass(slots=True)
class _End:
    """Where a line ends so far, with the baseline and the size of its last word in full-size type."""

    right: float
    y: float
    size: float


def lines_of(glyphs: list[Word]) -> list[Line]:
    # The order in which right-to-left text is drawn tells nothing, so each glyph is placed by itself.
    if is_right_to_left("".join(glyph.text for glyph in glyphs)):
        words = [glyph for glyph in glyphs if glyph.right > glyph.left or not glyph.text.isspace()]
    else:
        words = _words(glyphs)
    return [line for line in map(line_of, _gathered(_runs(words))) if line.text]


def line_of(words: Iterable[Word]) -> Line:
    ordered = sorted(words, key=lambda word: word.left)
    visible = [word for word in ordered if not word.text.isspace()] or ordered
    largest = max(word.style.size for word in visible)
    style = usual_style([word for word in visible if word.style.size > 0.85 * largest or len(word.text) > 7])
    baselines = sorted(word.y for word in visible if word.style == style)
    y = baselines[len(baselines) // 2]
    text = text_of(ordered, y, style.size)
    right = max(word.right for word in visible)
    return Line(ordered, text, visible[0].left, right, y, style, min(word.drawn for word in visible))


def joined(row: list[Line]) -> Line:
    return row[0] if len(row) == 1 else line_of(word for line in row for word in line.words)


def _words(glyphs: list[Word]) -> list[Word]:
    words: list[Word] = []
    after_space = False
    for glyph in glyphs:
        if glyph.text.isspace():
            after_space = True
            continue
        if words and not after_space and _goes_on(last := words[-1], glyph):
            last.text += glyph.text
            last.right = max(last.right, glyph.right)
        else:
            glyph.follows_space |= after_space
            words.append(glyph)
        after_space = False
    return words


def _goes_on(word: Word, glyph: Word) -> bool:
    size, gap = word.style.size, glyph.left - word.right
    is_next = -size < gap < 0.4 * size and not glyph.follows_space
    return is_next and glyph.style == word.style and abs(glyph.y - word.y) < 0.1 * size


def _runs(words: list[Word]) -> Iterator[list[Word]]:
    """Words that were drawn one after another along a baseline."""
    run: list[Word] = []
    for word in words:
        if run:
            last, size = run[-1], word.style.size
            if abs(word.y - last.y) > 0.1 * size or word.left < last.left or _is_far(last, word):
                yield run
                run = []
        run.append(word)
    if run:
        yield run


def _is_far(before: Word, after: Word) -> bool:
    return after.left - before.right > _WIDE_GAP * max(before.style.size, after.style.size)


def _gathered(runs: Iterable[list[Word]]) -> list[list[Word]]:
    """Joins each run to the line that ends just before it, which it may be raised above or lowered from."""
    lines: list[list[Word]] = []
    ends: list[_End] = []
    heights: list[tuple[float, int]] = []
    for run in sorted(runs, key=lambda run: run[0].left):
        first, last = run[0], max(reversed(run), key=lambda word: word.style.size)
        low = bisect_left(heights, (first.y - first.style.size, 0))
        high = bisect_left(heights, (first.y + first.style.size, 0))
        near = [index for _, index in heights[low:high][:_MOST_NEIGHBOURS] if _follows(ends[index], first)]
        if near:
            index = min(near, key=lambda index: abs(ends[index].y - first.y))
            lines[index] += run
            if last.style.size > 1.1 * ends[index].size:
                ends[index] = _End(ends[index].right, last.y, last.style.size)
            ends[index].right = max(ends[index].right, run[-1].right)
        else:
            heights.insert(bisect_right(heights, (first.y, len(lines))), (first.y, len(lines)))
            lines.append(run)
            ends.append(_End(run[-1].right, last.y, last.style.size))
    return [_without_doubles(line) for line in lines]


def _follows(end: _End, word: Word) -> bool:
    smaller, larger = sorted((end.size, word.style.size))
    gap, step = word.left - end.right, abs(word.y - end.y)
    if larger > 2.2 * smaller:  # such as an initial that is several lines tall
        return False
    return gap <= _WIDE_GAP * smaller if step < 0.2 * smaller else step < 0.62 * larger and gap < 0.4 * larger


def _without_doubles(words: list[Word]) -> list[Word]:
    """Bold type and shadows can be faked by drawing the text twice."""
    words.sort(key=lambda word: word.left)
    return words[:1] + [
        word
        for last, word in pairwise(words)
        if word.text != last.text or word.left - last.left + abs(word.y - last.y) > 0.08 * word.style.size
    ]
