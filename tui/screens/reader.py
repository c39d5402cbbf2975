"""Shows a stored result, whole."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from agent.history.entries import Result
from agent.history.server_calls import unwrapped
from tui.figures import joined
from tui.safe_text import printable
from tui.screens.panel import Panel
from tui.widgets.finder import Finder
from tui.widgets.pager import Pager


class ReaderScreen(Panel[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("slash", "find", "Search"), Binding("c", "copy", "Copy")]

    def __init__(self, title: str, text: str, passage: tuple[int, int] | None = None) -> None:
        super().__init__(title)
        self._text, self._passage = text, passage
        self._pager = Pager()
        self._finder = Finder(self._pager)

    def body(self) -> ComposeResult:
        yield from (self._pager, self._finder)

    def on_mount(self) -> None:
        self._pager.load(self._text, self._passage)

    def action_find(self) -> None:
        self._finder.field.focus()

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(printable(self._text))
        self.notify("Copied.")


def result_reader(result: Result, passage: tuple[int, int] | None = None) -> ReaderScreen:
    call = unwrapped(result.call)
    title = joined([result.id, f"{call.name} {call.arguments}"])
    return ReaderScreen(title, result.text, passage)
