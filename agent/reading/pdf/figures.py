"""Finds a page's figures, and takes their labels out of its text."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from agent.reading.pdf.labels import caption_kind
from agent.reading.pdf.letters import is_unreadable
from agent.reading.pdf.order import columns_of
from agent.reading.pdf.paragraphs import Block, blocks_of
from agent.reading.pdf.shapes import Box, Graphic, Line, Page, Style

# All in points.
_TOUCHING = 6
_LABEL_REACH = 14
_CAPTION_REACH = 45
_SMALLEST = 30  # on each side
_LEAST_AREA = 5000  # with no caption
_MARGIN = 0.15  # of the page's height, where logos are
_FEWEST_BENDS = 20  # a frame with round corners has four
_MOST_GROUPS = 300


@dataclass(slots=True, eq=False)
class Figure:
    box: Box  # as the page's fullest sheet has it
    has_caption: bool
    labels: list[Block] = field(default_factory=list)


def take_figures(page: Page, body: Style) -> list[Figure]:
    angle = page.sheets[0].angle if page.sheets else 0
    lines = page.sheets[0].lines if page.sheets else []
    captions = [line for line in lines if caption_kind(line.text)]
    figures = []
    # A picture behind the whole text is a scan of it, or a background.
    graphics = [each for each in page.graphics if captions or each.box.area < 0.8 * page.box.area]
    for group in _grouped(each for each in graphics if not _is_behind_text(each, lines, angle)):
        box = group.box.turned(angle)
        if min(box.width, box.height) < _SMALLEST:
            continue
        is_pictorial = group.is_image or group.bends >= _FEWEST_BENDS
        is_full = _is_full_of_text(box, lines, 0.2 if is_pictorial else 0.1)
        if _has_figure_caption(box, captions, lines, body):
            figures.append(Figure(box, True, [] if is_full else _take_labels(page, group.box, body)))
        elif is_pictorial and not is_full and not _is_logo(group.box, page.box):
            figures.append(Figure(box, False))
    return figures


def _grouped(graphics: Iterable[Graphic]) -> list[Graphic]:
    groups: list[Graphic] = []
    for graphic in graphics:
        while touching := [each for each in groups if each.box.meets(graphic.box, _TOUCHING)]:
            for each in touching:
                groups.remove(each)
                graphic = Graphic(
                    graphic.box.around(each.box),
                    graphic.bends + each.bends,
                    graphic.is_image or each.is_image,
                )
        groups = [*groups[-_MOST_GROUPS:], graphic]
    return groups


def _is_behind_text(graphic: Graphic, lines: list[Line], angle: int) -> bool:
    """Such as a scan, a watermark, or the frame that holds a figure with its caption."""
    if graphic.box.area < _LEAST_AREA:
        return False
    box = graphic.box.turned(angle)
    held = [line for line in lines if box.meets(line.box)]
    return any(caption_kind(line.text) for line in held) or sum(len(line.text) > 50 for line in held) > 8


def _has_figure_caption(box: Box, captions: list[Line], lines: list[Line], body: Style) -> bool:
    """Beside it, or further down with no prose between, as that of a figure's upper panel is."""
    if near := [line for line in captions if _distance(box, line) < _CAPTION_REACH]:
        return caption_kind(min(near, key=lambda line: _distance(box, line)).text) == "figure"
    below = [line for line in lines if line.y > box.bottom and box.is_in_line_with(line.box)]
    ends = (line for line in below if line in captions or _is_prose(line, body))
    end = min(ends, key=lambda line: line.y, default=None)
    return bool(end and caption_kind(end.text) == "figure")


def _is_prose(line: Line, body: Style) -> bool:
    return line.style == body and len(line.text) > 35 and not line.text.startswith("(")


def _distance(box: Box, caption: Line) -> float:
    """A short caption may start at the margin, well to the left of what it names."""
    aside = max(box.left - caption.right, caption.left - box.right, 0)
    return max(box.top - caption.y, caption.y - caption.size - box.bottom, 0) + aside / 2


def _is_logo(box: Box, page: Box) -> bool:
    inset = min(box.top - page.top, page.bottom - box.bottom) + box.height / 2
    return box.area < _LEAST_AREA or (inset < _MARGIN * page.height and box.area < 0.05 * page.area)


def _is_full_of_text(box: Box, lines: list[Line], share: float) -> bool:
    """As a listing, a table or a panel is, which may have ticks and icons in it too."""
    legible = [line for line in lines if box.meets(line.box) and not is_unreadable(line.text)]
    return sum(line.box.area for line in legible) > share * box.area


def _take_labels(page: Page, drawn: Box, body: Style) -> list[Block]:
    """What stands within the drawing, and the ticks and titles around it, which are in other type."""
    labels: list[Block] = []
    for sheet in page.sheets:
        box = drawn.turned(sheet.angle)
        lines = [line for line in sheet.lines if not caption_kind(line.text)]
        held = {
            line for line in lines if line.box.within(box).area > line.box.area / 2 and box.meets(line.box)
        }
        others = [line for line in lines if sheet is not page.sheets[0] or _may_be_label(line, body)]
        for _ in range(2):  # an axis has its ticks, and then its title
            held |= {line for line in others if box.meets(line.box, _LABEL_REACH)}
            for line in held:
                box = box.around(line.box)
        legible = [line for line in sheet.lines if line in held and not is_unreadable(line.text)]
        sheet.lines = [line for line in sheet.lines if line not in held]
        labels += blocks_of(columns_of(replace(sheet, lines=legible)))
    return labels


def _may_be_label(line: Line, body: Style) -> bool:
    """The last line of a caption, a footnote or a table's cell is small too, but in the body's font."""
    is_other_type = line.style.font[:4] != body.font[:4] and line.size < 0.95 * body.size
    return is_unreadable(line.text) or line.size < 0.7 * body.size or (is_other_type and len(line.text) < 40)
