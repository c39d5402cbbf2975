"""A page's lines into paragraphs. One may go on from the foot of a column to the head of the next."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

from agent.reading.pdf.direction import reads_leftwards
from agent.reading.pdf.labels import CAPTION, LIST_ITEM, SECTION_NUMBER, SENTENCE_END
from agent.reading.pdf.shapes import Box, Item, Line, Style, Table, usual_style
from agent.reading.wrapping import BROKEN, unwrapped

_FOOTER = re.compile(r"©|^(Copyright|Permission|Proceedings|Correspond|Preprint|[*∗†‡^]|\d\.? )")
_MOST_BETWEEN = 6  # footnotes, captions and tables that part the halves of a paragraph


@dataclass(slots=True, eq=False)
class Paragraph:
    lines: list[Line]
    text: str
    level: int = 0  # as a heading

    def add(self, lines: list[Line], whole_text: str) -> None:
        self.lines += lines
        self.text = whole_text

    @property
    def style(self) -> Style:
        return usual_style(self.lines)

    @property
    def box(self) -> Box:
        return reduce(Box.around, (line.box for line in self.lines))


Block = Paragraph | Table


def blocks_of(columns: Iterable[list[Item]]) -> list[Block]:
    blocks: list[Block] = []
    for column in columns:
        is_at_top = True
        for block in list(_blocks(column)):
            if isinstance(block, Paragraph) and not CAPTION.match(block.text):
                start = _start_of(block, blocks[-_MOST_BETWEEN:]) if is_at_top else None
                is_at_top = False
                if start:
                    start.add(block.lines, unwrapped([start.text, block.text]))
                    continue
            blocks.append(block)
    return blocks


def _is_of_one_font(line: Line) -> bool:
    ours = sum(len(word.text) for word in line.words if word.style.font == line.style.font)
    return ours > 0.9 * sum(len(word.text) for word in line.words)


def _start_of(rest: Paragraph, before: list[Block]) -> Paragraph | None:
    """The paragraph that was left unfinished at the foot of the last column."""
    first = rest.lines[0]
    for block in reversed(before):
        if (
            isinstance(block, Paragraph)
            and block.style.size > first.size - 0.3
            and not CAPTION.match(block.text)
        ):
            last = block.lines[-1]
            is_unfinished = not SENTENCE_END.search(last.text) and len(last.text) > 20
            reads_on = first.text[0].islower() or (len(block.lines) > 1 and not LIST_ITEM.match(first.text))
            if is_unfinished and reads_on and last.style == first.style:
                return block
            if not (first.text[0].islower() and _FOOTER.search(block.text, 0, 60)):
                return None
    return None


def _blocks(column: list[Item]) -> Iterator[Block]:
    spacing = _spacing([each for each in column if isinstance(each, Line)])
    last = None
    for index, item in enumerate(column):
        if isinstance(item, Table):
            last = None
            yield item
            continue
        nearby = [each for each in column[max(index - 4, 0) : index + 3] if isinstance(each, Line)]
        is_short = bool(last and _had_room(last.lines[-1], item, nearby))
        if not last or _opens_paragraph(item, last.lines, spacing, is_short):
            yield (last := Paragraph([item], item.text))
        elif _opens_line(item, last, is_short):
            last.add([item], f"{last.text}\n{item.text}")
        else:
            last.add([item], unwrapped([last.text, item.text]))


def _spacing(lines: list[Line]) -> float:
    """From one line of a paragraph to the next, in ems."""
    drops = sorted(
        (below.y - above.y) / below.size for above, below in pairwise(lines) if len(above.text) > 25
    )
    return min(max(drops[len(drops) // 4], 1.1), 2.5) if len(drops) > 2 else 1.3


def _opens_paragraph(line: Line, before: list[Line], spacing: float, is_short: bool) -> bool:
    above = before[-1]
    if line.y - above.y > 1.28 * spacing * max(above.size, line.size) or abs(above.size - line.size) > 0.7:
        return True
    if above.text.endswith(BROKEN) or (line.style.is_fixed and above.style.is_fixed):
        return False
    if is_short and len(before) < 3 and line.style.is_bold and SECTION_NUMBER.match(line.text):
        return True
    is_finished = bool(SENTENCE_END.search(above.text))
    if _changes_font(above, line):
        is_under_heading = len(before) < 3 and above.style == before[0].style
        if (is_under_heading and (is_short or not above.style.is_italic)) or (
            is_finished and _is_of_one_font(line)
        ):
            return True
    if reads_leftwards(line.text):
        return is_finished and is_short
    indent = (line.left - above.left) / line.size
    hangs = (
        len(before) > 1
        and abs(line.left - before[0].left) < 1
        and indent < -0.5
        and (is_short or is_finished)
    )
    is_indented = indent > 0.5 and (len(before) > 1 or line.right > above.right + line.size)
    return hangs or (is_finished and (is_short or is_indented))


def _changes_font(above: Line, line: Line) -> bool:
    fonts = {line.style.font, line.words[0].style.font}
    return above.style.font not in fonts and _is_of_one_font(above) and not line.text[0].islower()


def _opens_line(line: Line, paragraph: Paragraph, is_short: bool) -> bool:
    if LIST_ITEM.match(line.text):
        # A dash or a figure may begin a line of prose by chance.
        return is_short or line.text[0] not in "-–*([0123456789" or bool(LIST_ITEM.match(paragraph.text))
    return is_short and (line.style.is_fixed or not line.text[0].islower())


def _had_room(above: Line, below: Line, nearby: list[Line]) -> bool:
    """Whether the next word would have fitted, so that the line was ended on purpose."""
    if reads_leftwards(above.text):
        room = above.left - min(line.left for line in nearby)
    else:
        room = max(line.right for line in nearby) - above.right
    next_word = below.width * len(below.text.partition(" ")[0]) / len(below.text)
    is_narrow = max(line.width for line in nearby) < 12 * above.size
    needed = min(next_word, 8 * below.size) + 1.5 * below.size
    gap = 3 * above.size
    is_spread = any(after.left - word.right > gap for word, after in pairwise(above.words))
    return not above.text.endswith(BROKEN) and (
        room > needed or is_spread or (is_narrow and room > above.size)
    )
