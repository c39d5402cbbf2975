"""The numbers with which a manuscript counts its lines, in either margin."""

from collections import Counter
from itertools import pairwise

from agent.reading.pdf.shapes import Line, usual_style

_FEWEST = 4


def line_numbers(lines: list[Line]) -> list[Line]:
    numbers = [line for line in lines if line.text.isdecimal() and len(line.text) < 6]
    text = [line for line in lines if not line.text.isdecimal()]
    if len(numbers) < _FEWEST or not text:
        return []
    # A wide table or a footnote's mark may stick out into the margin.
    left = sorted(line.left for line in text)[len(text) // 10]
    right = sorted(line.right for line in text)[-1 - len(text) // 10]
    margins = [each for each in numbers if each.right < left], [each for each in numbers if each.left > right]
    return [line for margin in margins for line in _counting(margin, text, right - left)]


def _counting(margin: list[Line], text: list[Line], width: float) -> list[Line]:
    """A table counts its rows too, but in its own type, and beside cells that are narrower than the page."""
    if len(margin) < _FEWEST:
        return []
    style = usual_style(margin)
    numbers = sorted((each for each in margin if each.style == style), key=lambda line: line.y)
    steps = Counter(int(after.text) - int(before.text) for before, after in pairwise(numbers))
    if len(numbers) < _FEWEST or max(steps[1], steps[5]) < 0.7 * steps.total():
        return []
    beside = [line for line in text if numbers[0].y - 2 < line.y < numbers[-1].y + 2]
    is_prose = sum(line.width > 0.85 * width for line in beside) > max(len(beside) / 2, 8)
    return numbers if is_prose or style.size < 0.85 * usual_style(beside or text).size else []
