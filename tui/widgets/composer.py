"""The prompt: several lines, Enter to send, and earlier questions under the arrow keys."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widgets import TextArea

from agent.accounting.limits import MAX_QUESTION_CHARACTERS
from tui.mentions import dropped
from tui.safe_text import editable

_EDITS = {binding.key: binding.action for binding in Binding.make_bindings(TextArea.BINDINGS)}


class Editor(TextArea):
    """A text area that control codes cannot be pasted into."""

    def __init__(self, text: str = "", placeholder: str = "") -> None:
        super().__init__(editable(text), placeholder=placeholder, highlight_cursor_line=False, compact=True)
        self.cursor_blink = False  # so that an idle app does nothing at all

    async def _on_key(self, event: events.Key) -> None:
        """Textual would send Backspace or an arrow round by the app, and later letters would overtake it."""
        if event.key in _EDITS and await self.app.run_action(_EDITS[event.key], self):
            event.stop()
            event.prevent_default()

    async def _on_paste(self, event: events.Paste) -> None:
        event.text = editable(event.text)  # TextArea's own handler runs next
        if len(event.text) > MAX_QUESTION_CHARACTERS:
            event.prevent_default()
            limit = f"{MAX_QUESTION_CHARACTERS:,} characters"
            self.notify(f"That is more than {limit}. Save it, and attach it with @.", severity="error")


class Composer(Editor):
    @dataclass
    class Submitted(Message):
        text: str

    def __init__(self, text: str) -> None:
        super().__init__(text, placeholder="Ask a question. / lists commands, and @ attaches a file")
        self._earlier: list[str] = []
        self._back = 0  # how far into them the arrow keys have gone
        self._unsent = ""

    def fill(self, text: str) -> None:
        self.text = editable(text)
        self.move_cursor(self.document.end)

    async def _on_paste(self, event: events.Paste) -> None:
        if mentions := dropped(event.text):
            before = self.document.get_text_range((0, 0), self.selection.start)[-1:]
            if self.text.startswith("/") and " " in self.text and not self.text.startswith("/research"):
                return  # a command wants the plain path
            event.text = mentions[1:] if before == "@" else f" {mentions}" if before.strip() else mentions

    def take(self, event: events.Key | events.Paste) -> None:
        """What the user types while a dialog is over it."""
        if isinstance(event, events.Paste):
            self.insert(editable(event.text))
        elif event.character and event.is_printable:
            self.insert(event.character)
        elif event.key == "backspace":
            self.action_delete_left()
        elif event.key == "enter" and self.text:
            self.post_message(self.Submitted(self.text))
            self.clear()

    def remember(self, questions: Sequence[str]) -> None:
        newest_first = dict.fromkeys(reversed([*self._earlier, *questions]))
        self._earlier, self._back = list(reversed(newest_first)), 0

    async def _on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            self.post_message(self.Submitted(self.text))
            self.clear()  # at once, because the next key may be waiting
        elif event.key in ("ctrl+j", "shift+enter", "alt+enter"):
            self.replace("\n", *self.selection, maintain_selection_offset=False)
        elif event.key == "tab" and self.suggestion:
            self.insert(self.suggestion)
        elif event.key == "up" and self.navigator.is_first_wrapped_line(self.cursor_location):
            self._go_back(1)
        elif event.key == "down" and self._back and self.navigator.is_last_wrapped_line(self.cursor_location):
            self._go_back(-1)
        else:
            return  # the other handlers run next
        event.stop()
        event.prevent_default()

    def _go_back(self, steps: int) -> None:
        if self._back + steps <= len(self._earlier):
            self._unsent = self._unsent if self._back else self.text
            self._back += steps
            self.fill(self._earlier[-self._back] if self._back else self._unsent)
