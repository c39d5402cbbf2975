"""Turns rows into strips in the colours of the current theme."""

import sys
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.cache import LRUCache
from textual.strip import Strip
from textual.widget import Widget

from tui.transcript.lines import Line, Span, between

MARGIN = 2  # the cursor's bar, and a space


class Look(NamedTuple):
    """All that decides how one row of the screen appears."""

    line: Line
    has_cursor: bool = False
    selected: tuple[int, int] | None = None


class Painter:
    """Good for one theme and one width. A role is the widget's component class `text--<role>`."""

    def __init__(self, widget: Widget) -> None:
        self._widget = widget
        self._width = widget.size.width
        self._styles: dict[str, Style] = {"": widget.rich_style}
        self._strips: LRUCache[Look, Strip] = LRUCache(512)

    def strip(self, look: Look) -> Strip:
        if (strip := self._strips.get(look)) is None:
            margin = Span("▌ ", "cursor") if look.has_cursor else Span(" " * MARGIN)
            spans = (margin, *_with_selection(look))
            segments = [Segment(span.text, self._style(span.roles)) for span in spans if span.text]
            strip = self._strips[look] = Strip(segments).adjust_cell_length(self._width, self._style(""))
        return strip

    def _style(self, roles: str) -> Style:
        if roles not in self._styles:
            earlier, _, last = roles.strip().rpartition(" ")
            self._styles[roles] = self._style(earlier) + (self._own_style(last) if last else None)
        return self._styles[roles]

    def _own_style(self, role: str) -> Style:
        """Only what the role's rule sets, so that roles combine; but with its colours already blended."""
        rules = self._widget.get_component_styles(f"text--{role}")
        blended = self._widget.get_component_rich_style(f"text--{role}")
        return rules.text_style + Style(
            color=blended.color if rules.has_rule("color") else None,
            bgcolor=blended.bgcolor if rules.has_rule("background") else None,
        )


def _with_selection(look: Look) -> tuple[Span, ...]:
    spans = look.line.spans
    if look.selected is None:
        return spans
    start, end = look.selected
    chosen = [
        span._replace(roles=f"{span.roles} selected") if span.copied else span
        for span in between(spans, start, end)
    ]
    return (*between(spans, 0, start), *chosen, *between(spans, end, sys.maxsize))
