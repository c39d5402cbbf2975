"""A viewer for plain text of any size, with search."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

from tui.transcript.document import Block, Position
from tui.transcript.passage import Highlight, HighlightedText, piece_bounds
from tui.transcript.scroller import DocumentView
from tui.transcript.splitter import Splitter

_DIFF_LINE = re.compile(r"^[-+@].*", re.MULTILINE)
_DIFF_ROLES = {"+": "good", "-": "bad", "@": "muted"}


class Pager(DocumentView):
    """With `diff`, which `load` can also set, added and removed lines are coloured."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"text--passage", "text--match", "text--current"}
    DEFAULT_CSS = """
    Pager {
        & > .text--passage { background: $primary 22%; }
        & > .text--match { background: $warning 25%; text-style: underline; }
        & > .text--current { color: $text-warning; background: $background; text-style: bold reverse; }
        &:ansi > .text--passage, &:nocolor > .text--passage {
            background: $background;
            text-style: bold underline;
        }
        &:ansi > .text--match { background: $background; }
    }
    """

    def __init__(self, *, diff: bool = False, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.diff = diff
        self.text = ""
        self._is_markdown = False
        self._pieces: list[tuple[int, int]] = []
        self._passage = (0, 0)
        self._matches: list[int] = []
        self._match_length = 0
        self._current = 0
        self._sought: int | None = None  # a character to bring into view, once there is a size

    def load(self, text: str, highlight: tuple[int, int] | None = None, *, diff: bool | None = None) -> None:
        """Shows `text` from its start or, given a range of its characters, marks that and goes there."""
        self.text, self._pieces, self._is_markdown = text, piece_bounds(text), False
        self.diff = self.diff if diff is None else diff
        self._passage, self._matches = highlight or (0, 0), []
        self._document.heights = [HighlightedText(text[start:end]).estimate for start, end in self._pieces]
        self._top, self._rows = Position(), []
        if self.is_attached and self.text_selection:
            self.screen.clear_selection()
        self._seek(self._passage[0])

    def load_markdown(self, text: str) -> None:
        """Drawn as an answer is. It cannot be searched."""
        self.load("")
        self.text, self._pieces, self._is_markdown = text, [(0, len(text))], True
        self._document.heights = [text.count("\n") + 1]
        self._seek(None)

    def find(self, query: str) -> int:
        """Marks every match, whatever its case, goes to the first, and returns how many there are."""
        matches = re.finditer(re.escape(query), self.text, re.IGNORECASE) if query else ()
        self._matches, self._match_length, self._current = [each.start() for each in matches], len(query), 0
        self._seek(self._matches[0] if self._matches else None)
        return len(self._matches)

    def find_next(self, backwards: bool = False) -> None:
        if self._matches:
            self._current = (self._current + (-1 if backwards else 1)) % len(self._matches)
            self._seek(self._matches[self._current])

    def _seek(self, offset: int | None) -> None:
        self._sought = offset
        self._document.rebuild()
        self._draw()

    def _draw(self) -> None:
        self._at_end = False  # nothing grows here, so a resize keeps the top
        super()._draw()
        if self._sought is not None and self._rows:
            place, self._sought = self._place_of(self._sought), None
            if not self._top <= place <= self._rows[-1].place:
                self._go_to(place, rows_above=self.size.height // 4)

    def _place_of(self, offset: int) -> Position:
        section = min(bisect_left(self._pieces, (offset + 1,)), len(self._pieces)) - 1
        start, end = self._pieces[max(section, 0)]
        # Control codes and tabs change the text's length on the way, so find the row by marking the rest.
        lines = HighlightedText(self.text[start:end], ((offset - start, end, "rest"),)).lines(
            self._document.width
        )
        marked = (row for row, line in enumerate(lines) if any(span.roles for span in line.spans))
        return Position(max(section, 0), 0, next(marked, len(lines) - 1))

    def _build(self, section: int) -> Sequence[Block]:
        if self._is_markdown:
            (splitter := Splitter()).feed(self.text)
            return [
                replace(chunk, spaced=chunk.spaced and at > 0) for at, chunk in enumerate(splitter.chunks)
            ]
        start, end = self._pieces[section]
        ranges = tuple((low - start, high - start, role) for low, high, role in self._highlights(start, end))
        return [HighlightedText(self.text[start:end], ranges)]

    def _highlights(self, start: int, end: int) -> Iterator[Highlight]:
        if self.diff:
            for line in _DIFF_LINE.finditer(self.text, self.text.rfind("\n", 0, start) + 1, end):
                yield *line.span(), _DIFF_ROLES[line[0][0]]
        yield *self._passage, "passage"
        matches, length = self._matches, self._match_length
        for index in range(bisect_left(matches, start - length), bisect_left(matches, end)):
            yield matches[index], matches[index] + length, "current" if index == self._current else "match"
