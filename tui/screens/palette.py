"""Textual's palette of commands or themes, with the key bar that every screen has."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.command import CommandPalette

from tui.widgets.key_bar import KeyBar


class Palette(CommandPalette):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "escape", "Close")]

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield KeyBar(last="escape")

    def dismiss(self, result: None = None) -> AwaitComplete:
        """A held key asks again, and Textual would then close the screen below."""
        return super().dismiss(result) if self is self.app.screen else AwaitComplete()
