"""Puts each figure in its place among a page's blocks, and each caption before what it names."""

from dataclasses import dataclass

from agent.reading.pdf.figures import Figure
from agent.reading.pdf.labels import caption_kind
from agent.reading.pdf.paragraphs import Block, Paragraph
from agent.reading.pdf.shapes import Box, Table

_REACH = 60  # points, from a caption to its table
_MOST_BETWEEN = 2  # paragraphs: the rest of a caption, or a table's notes


@dataclass(slots=True, eq=False)
class Float:
    """A table or the panels of a figure, under the paragraphs of the caption."""

    caption: list[Paragraph]
    content: Table | list[Figure]


def with_floats(blocks: list[Block], figures: list[Figure]) -> list[Block | Float]:
    floats = _captioned_tables(blocks)
    taken = {block for table, each in floats.items() for block in (*each.caption, table)}
    captions = [each for each in blocks if isinstance(each, Paragraph) and caption_kind(each.text)]
    panels: dict[Paragraph, list[Figure]] = {}
    loose: dict[Block | None, list[Figure]] = {}
    for figure in figures:
        if caption := _caption_of(figure, [each for each in captions if each not in taken]):
            panels.setdefault(caption, []).append(figure)
        else:
            loose.setdefault(_block_under(figure, blocks), []).append(figure)
    floats |= {caption: Float([caption], content) for caption, content in panels.items()}
    placed: list[Block | Float] = []
    for block in (*blocks, None):
        if block in loose:
            placed.append(Float([], loose[block]))
        if block and (block in floats or block not in taken):
            placed.append(floats.get(block, block))
    return placed


def _captioned_tables(blocks: list[Block]) -> dict[Block, Float]:
    """By their tables. Captions keep to one side, which is the one that names more tables."""
    sides = [_pairs(blocks, is_above=True), _pairs(blocks[::-1], is_above=False)]
    sides.sort(key=lambda pairs: (-len(pairs), sum(gap for gap, _, _ in pairs)))
    floats: dict[Block, Float] = {}
    taken: set[Block] = set()
    for _, caption, table in (*sides[0], *sides[1]):
        if taken.isdisjoint([*caption, table]):
            taken.update([*caption, table])
            floats[table] = Float(caption, table)
    return floats


def _pairs(blocks: list[Block], is_above: bool) -> list[tuple[float, list[Paragraph], Table]]:
    """Each caption with the table that comes next, and the gap between them."""
    pairs = []
    for index, caption in enumerate(blocks):
        if not isinstance(caption, Paragraph) or caption_kind(caption.text) != "table":
            continue
        passed = [caption]
        for block in blocks[index + 1 : index + 2 + _MOST_BETWEEN]:
            gap = _gap(passed[-1].box, block.box) if is_above else _gap(block.box, passed[-1].box)
            if not -caption.box.height < gap < _REACH:
                break
            if isinstance(block, Table):
                pairs.append((gap + _REACH * len(passed), passed if is_above else [caption], block))
                break
            if block.level or caption_kind(block.text) or len(block.lines) > 6:
                break
            passed.append(block)
    return pairs


def _gap(upper: Box, lower: Box) -> float:
    return lower.top - upper.bottom


def _caption_of(figure: Figure, captions: list[Paragraph]) -> Paragraph | None:
    """The next one down for a figure, which may have panels between. A pictured table's may be above."""
    box = figure.box
    own = [each for each in captions if box.is_in_line_with(each.box) or box.meets(each.box, _REACH / 2)]
    below = min(
        (each for each in own if each.box.bottom > box.top), key=lambda each: each.box.top, default=None
    )
    above = next((each for each in reversed(own) if -5 < _gap(each.box, box) < _REACH / 2), None)
    if below and (_gap(box, below.box) < _REACH or (figure.has_caption and not above)):
        return above if above and caption_kind(below.text) == "table" else below
    return above


def _block_under(figure: Figure, blocks: list[Block]) -> Block | None:
    return next(
        (each for each in blocks if each.box.top > figure.box.top and each.box.is_in_line_with(figure.box)),
        None,
    )
