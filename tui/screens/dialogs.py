"""Small questions to the user. Each gives None when it is closed."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, OptionList, Static

from tui.safe_text import one_line, printable
from tui.screens.panel import Panel
from tui.widgets.composer import Editor
from tui.widgets.options import Options


class Ask(Panel[str]):
    DEFAULT_CLASSES = "dialog"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "accept", "OK", priority=True)]

    def __init__(self, title: str, note: str = "", value: str = "", *, secret: bool = False) -> None:
        super().__init__(title)
        self._note, self._input = note, Input(printable(value), password=secret, compact=True)

    def body(self) -> ComposeResult:
        if self._note:
            yield Static(Content(self._note), classes="note")
        yield self._input

    def action_accept(self) -> None:
        self.dismiss(self._input.value)


class Confirm(Panel[bool]):
    DEFAULT_CLASSES = "dialog"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "accept", "Yes"), Binding("n", "close", "No")]

    def __init__(self, title: str, question: str) -> None:
        super().__init__(title)
        self._question = question

    def body(self) -> ComposeResult:
        yield Static(Content(printable(self._question)))

    def action_accept(self) -> None:
        self.dismiss(True)


class Menu(Options):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "select", "Choose")]


class Pick(Panel[str]):
    DEFAULT_CLASSES = "dialog"

    def __init__(self, title: str, options: Sequence[str]) -> None:
        super().__init__(title)
        self._options = options

    def body(self) -> ComposeResult:
        yield Menu(*(Content(one_line(option)) for option in self._options))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._options[event.option_index])


class Edit(Panel[str]):
    def __init__(self, title: str, text: str, verb: str) -> None:
        super().__init__(title)
        self._editor = Editor(text)
        self._original = self._editor.text
        self._bindings.bind("ctrl+s", "accept", verb, priority=True)

    def body(self) -> ComposeResult:
        yield self._editor

    def action_accept(self) -> None:
        if self._editor.text.strip():
            self.dismiss(self._editor.text)
        else:
            self.notify("It cannot be empty.", severity="warning")

    def action_close(self) -> None:
        if self._editor.text == self._original:
            self.dismiss(None)
        else:
            self.attempt(self._discard())

    async def _discard(self) -> None:
        if await Confirm("Discard", "Throw your changes away?").answer(self):
            self.dismiss(None)
