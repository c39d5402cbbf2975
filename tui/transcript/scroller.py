"""The scrolling, selectable view of a document that the transcript and the pager share."""

from collections.abc import Hashable, Sequence
from itertools import islice
from typing import Any, ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from tui.transcript.document import Block, Document, Position, Row
from tui.transcript.lines import BLANK, between
from tui.transcript.painter import MARGIN, Look, Painter
from tui.transcript.selection import character_at, packed, selected_range, selected_text, word_at


class DocumentView(ScrollView, can_focus=True):
    """The view is anchored to a place in the document; `scroll_y` and `virtual_size` only follow it.

    It draws its own margins, so give it a border if you like, but no padding.
    """

    COMPONENT_CLASSES: ClassVar[set[str]] = {
        f"text--{role}"
        for role in (
            *("selected", "good", "bad", "muted"),
            *("strong", "emphasis", "struck", "heading", "link", "rule"),
            *("code", "code-block", "keyword", "name"),
        )
    }
    DEFAULT_CSS = """
    DocumentView {
        background: $background;
        color: $foreground;
        overflow: hidden scroll;
        scrollbar-size-vertical: 1;
        scrollbar-background: $background;
        & > .text--muted { color: $text-muted; }
        & > .text--good { color: $text-success; }
        & > .text--bad { color: $text-error; }
        & > .text--strong { text-style: bold; }
        & > .text--emphasis { text-style: italic; }
        & > .text--struck { text-style: strike; }
        & > .text--heading { color: $text-primary; text-style: bold; }
        & > .text--link { color: $text-secondary; text-style: underline; }
        & > .text--code { color: $text-primary; }
        & > .text--rule { color: $foreground 25%; }
        & > .text--keyword { color: $text-accent; }
        & > .text--name { color: $text-secondary; }
        & > .text--code-block { background: $foreground 4%; }
        & > .text--selected { color: $foreground; background: $secondary 35%; }
        &:ansi > .text--selected, &:nocolor > .text--selected {
            background: $background;
            text-style: reverse;
        }
    }
    """
    MAX_TEXT_WIDTH: ClassVar[int] = 1_000

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.auto_links = False
        self._document = Document(self._build)
        self._top = Position()
        self._at_end = False
        self._rows: list[Row] = []
        self._looks: list[Look] = []
        self._painter: Painter | None = None

    def _build(self, section: int) -> Sequence[Block]:
        raise NotImplementedError

    def _has_cursor(self, row: Row) -> bool:
        return False

    def _clicked(self, row: Row, action: Hashable) -> None:
        """A click on a row, with the action of the span beneath it."""

    # Drawing

    def _draw(self) -> None:
        """Lays out the rows in view, and repaints those that changed."""
        width, height = self.size
        if not width or not height:
            return
        self._fit(min(width - 2 * MARGIN - 1, self.MAX_TEXT_WIDTH))
        self._rows = self._rows_in_view(height)
        selection, before = self.text_selection, self._looks
        self._looks = [
            Look(row.line, self._has_cursor(row), selected_range(selection, row.place)) for row in self._rows
        ] + [Look(BLANK)] * (height - len(self._rows))
        if changed := [y for y, look in enumerate(self._looks) if y >= len(before) or look != before[y]]:
            self.refresh(Region(0, changed[0], width - 1, changed[-1] - changed[0] + 1))
        self._place_scrollbar(height)

    def _fit(self, width: int) -> None:
        if width == self._document.width:
            return
        # Keep the same words at the top, as the block there gains or loses rows.
        top = self._rows[0] if self._rows and self._top.row else None
        share = self._top.row / len(self._document.lines(top.block)) if top else 0
        if self.text_selection:
            self.screen.clear_selection()
        self._document.lay_out_again(width)
        if top:
            self._top = self._top._replace(row=int(share * len(self._document.lines(top.block))))

    def _rows_in_view(self, height: int) -> list[Row]:
        document = self._document
        rows = [] if self._at_end else list(islice(document.rows_from(self._top), height + 1))
        self._at_end = len(rows) <= height
        rows = list(islice(document.rows_before(document.end), height))[::-1] if self._at_end else rows[:-1]
        self._top = rows[0].place if rows else Position()
        return rows

    def _place_scrollbar(self, height: int) -> None:
        """Sets the reactives quietly, because a change of `virtual_size` would lay out the whole screen."""
        for section in {row.place.section for row in self._rows} - {self._top.section}:
            self._document.measure(section)
        above = self._document.offset_of(self._top) if self._rows else 0
        total = above + height if self._at_end else max(sum(self._document.heights), above + height + 1)
        self.set_reactive(Widget.virtual_size, Size(self._document.width, total))
        self.set_reactive(Widget.scroll_y, above)
        self.set_reactive(Widget.scroll_target_y, above)
        bar = self.vertical_scrollbar
        drawn = _thumb(bar.position, bar.window_size, bar.window_virtual_size)
        if drawn != _thumb(above, height, total) or not self._at_end:
            bar.window_virtual_size, bar.window_size, bar.position = total, height, above

    def _strip(self, y: int) -> Strip:
        self._painter = self._painter or Painter(self)
        return self._painter.strip(self._looks[y] if y < len(self._looks) else Look(BLANK))

    def render_lines(self, crop: Region) -> list[Strip]:
        if not self._looks:  # the first frame comes before the news of its size, and would be blank
            self._draw()
        if self.styles.gutter.width or self.styles.gutter.height:
            return super().render_lines(crop)
        # With no border to add, the cached strips go out as they are, their escape codes already made.
        strips = [self._strip(y).crop(crop.x, crop.right) for y in crop.line_range]
        for line_filter in self.get_line_filters():
            background = self.background_colors[1]
            strips = [strip.apply_filter(line_filter, background) for strip in strips]
        return strips

    def render_line(self, y: int) -> Strip:
        """A row with the offsets by which Textual finds the character under the pointer."""
        if not self._rows:
            return self._strip(y)
        place = self._rows[min(y, len(self._rows) - 1)].place
        place = place._replace(row=place.row + max(0, y + 1 - len(self._rows)))
        margin, *text = self._strip(y)
        # A drag that starts in the margin starts at the row's first character.
        start = Style.from_meta({"offset": (0, packed(place))})
        cells = [Segment(cell, start + margin.style) for cell in margin.text]
        return Strip([*cells, *Strip(text).apply_offsets(0, packed(place))])

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._painter = None

    def on_resize(self) -> None:
        self._painter = None
        self._draw()
        self.refresh()

    # Scrolling

    def _go_to(self, place: Position, rows_above: int = 0) -> None:
        earlier = list(islice(self._document.rows_before(place), rows_above))
        self._top, self._at_end = earlier[-1].place if earlier else place, False
        self._draw()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        distance = round(new_value) - round(old_value)
        was_clamped = old_value > self.max_scroll_y  # the view grew, which is not the reader scrolling
        if not distance or not self._rows or was_clamped:
            return
        if abs(distance) > 2 * self.size.height:
            at_end = new_value >= self.max_scroll_y
            self._go_to(self._document.end if at_end else self._document.place_at(round(new_value)))
        elif distance < 0:
            self._go_to(self._top, -distance)
        else:
            row = next(islice(self._document.rows_from(self._top), distance, None), None)
            self._go_to(row.place if row else self._document.end)

    def scroll_to(self, x: float | None = None, y: float | None = None, **options: Any) -> None:
        """Never animated: an animation would fight the corrections to `scroll_y`."""
        super().scroll_to(x, y, **{**options, "animate": False})

    def scroll_home(self, **options: Any) -> None:
        self._go_to(Position())

    def scroll_end(self, **options: Any) -> None:
        self._go_to(self._document.end)

    # Selecting and clicking

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return selected_text(self._document, selection), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self._draw()

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()  # Textual's double click selects everything
        offset = event.get_content_offset(self)
        if event.widget is not self or offset is None or offset.y >= len(self._rows):
            return
        row = self._rows[offset.y]
        index = character_at(row.line, offset.x - MARGIN)
        action = next((span.action for span in between(row.line.spans, index, index + 1)), None)
        if event.chain > 1 and action is None and (word := word_at(row, index)):
            self.screen.selections = {self: word}
        elif self.text_selection is None:  # the end of a drag is not a click
            self._clicked(row, action)


def _thumb(position: float, window: int, total: int) -> tuple[int, int, bool]:
    """A scrollbar's look, to the nearest cell."""
    scale = window / max(total, 1)
    return round(position * scale), round(window * scale), total > window
