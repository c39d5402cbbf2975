"""The cursor that steps through a conversation's questions, calls, tasks, references and claims."""

from collections.abc import Iterator

from tui.transcript.blocks import QuestionBlock, Target
from tui.transcript.calls import CallBlock, TaskBlock
from tui.transcript.checks import ClaimsBlock, ReferenceBlock
from tui.transcript.document import Block, Position, Row
from tui.transcript.scroller import DocumentView

Stop = QuestionBlock | CallBlock | TaskBlock | ClaimsBlock | ReferenceBlock


class CursorView(DocumentView):
    _cursor: Target | None = None

    def _has_cursor(self, row: Row) -> bool:
        return self.has_focus and isinstance(row.block, Stop) and row.block.target == self._cursor

    def _stops(self, section: int) -> Iterator[tuple[Position, Stop]]:
        for index, block in enumerate(self._document.blocks(section)):
            if isinstance(block, Stop):
                yield Position(section, index), block

    def _under_cursor(self) -> Stop | None:
        if self._cursor is None or self._cursor.turn >= len(self._document.heights):
            return None
        return next((stop for _, stop in self._stops(self._cursor.turn) if stop.target == self._cursor), None)

    def _next_stop(self, origin: Position, step: int) -> tuple[Position, Stop] | None:
        last = len(self._document.heights) - 1
        for section in range(min(origin.section, last), last + 1 if step > 0 else 0, step):
            for place, stop in list(self._stops(section))[::step]:
                if place > origin if step > 0 else place < origin:
                    return place, stop
        return None

    def _cursor_in_view(self) -> Position | None:
        return next((row.place._replace(row=0) for row in self._rows if self._has_cursor(row)), None)

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        if has_focus and self._rows and not self._cursor_in_view():
            found = self._next_stop(self._rows[-1].place, -1)
            self._cursor = found[1].target if found else None
        self._draw()

    def action_move(self, step: int) -> None:
        if not self._rows:
            return
        top, bottom = self._top, self._rows[-1].place
        found = self._next_stop(self._cursor_in_view() or (top if step > 0 else bottom), step)
        if found is None:
            self._go_to(self._document.end if step > 0 else Position())
            return
        self._cursor = found[1].target
        self._reveal(*found)

    def _reveal(self, place: Position, block: Block) -> None:
        height = len(self._document.lines(block))
        if place < self._top:
            self._go_to(place, rows_above=1)
        elif place._replace(row=height - 1) > self._rows[-1].place:
            self._go_to(place, rows_above=max(0, self.size.height - height - 1))
        else:
            self._draw()
