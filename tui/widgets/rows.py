"""Lines of text, each of which can run a command when it is clicked."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

MUTED = "$text-muted"


@dataclass(frozen=True, slots=True)
class Row:
    content: Content
    command: str = ""  # such as "/policy stub"


@dataclass
class CommandChosen(Message):
    command: str


class Rows(Widget):
    ALLOW_SELECT = False

    class Resized(Message):
        """For rows that were made to fit the old size."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._rows: Sequence[Row] = ()
        self._content = Content()

    def show(self, rows: Sequence[Row]) -> None:
        """Lays the screen out only if the number of lines changed, and repaints only if the text did."""
        content = Content("\n").join(row.content for row in rows)
        if not content.is_same(self._content):
            self.refresh(layout=len(rows) != len(self._rows))
        self._rows, self._content = rows, content

    def show_if_any(self, rows: Sequence[Row]) -> None:
        self.show(rows)
        self.display = bool(rows)

    def render(self) -> Content:
        return self._content

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y < len(self._rows) and (command := self._rows[offset.y].command):
            self.post_message(CommandChosen(command))


def spread(left: Content, right: Content, width: int) -> Content:
    """`left` gives way if the two do not fit."""
    room = max(width - right.cell_length - 1, 0)
    return left.truncate(room, ellipsis=True, pad=True) + " " + right


def muted(text: str) -> Content:
    return Content.styled(text, MUTED)
