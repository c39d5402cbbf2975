"""The first screen: a prompt that takes typing while the rest of Satchel is loaded and the chat is opened."""

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from tui.figures import joined
from tui.safe_text import editable, one_line
from tui.widgets.rows import Row, Rows, muted, spread

ROOM_FOR_SIDEBAR = 100  # columns
NAME = Content.styled("satchel", "bold $text-primary")
_CURSOR = Content.styled(" ", "reverse")


class Opening(Screen[None]):
    """Its header and prompt stand where the chat's will."""

    def __init__(self, model: str) -> None:
        super().__init__()
        self.typed = ""
        self.held: list[events.Key | events.Paste] = []  # for the chat, in order
        self._model = one_line(model.partition(":")[2] or model, 48)
        self._header, self._prompt = Rows("header"), Rows("first-prompt")

    def compose(self) -> ComposeResult:
        yield from (self._header, Static(id="body"), self._prompt)

    @property
    def unsent(self) -> str:
        """For when the chat never opens."""
        later = (each.text if isinstance(each, events.Paste) else each.character or "" for each in self.held)
        return editable(self.typed + "".join(later)).strip()

    def take(self, event: events.Key | events.Paste) -> None:
        """Plain typing is shown. Anything else waits for the chat, and so does all that follows it."""
        if self.held or isinstance(event, events.Paste):
            self.held.append(event)
        elif event.character and event.is_printable:
            self.typed += event.character
        elif event.key == "backspace" and self.typed:
            self.typed = self.typed[:-1]
        else:
            self.held.append(event)
        self._show()

    def on_mount(self) -> None:
        self._show()

    def on_resize(self) -> None:
        self._show()

    def _show(self) -> None:
        width = self.app.size.width
        self._header.show([Row(spread(NAME, muted(joined([self._model, "opening…"])), width - 2))])
        self._prompt.show([Row(Content(self.typed) + _CURSOR)])
        self._prompt.set_class(width >= ROOM_FOR_SIDEBAR, "beside-sidebar")
