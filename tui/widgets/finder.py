"""A search field for one or more pagers."""

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Input, Label

from tui.figures import joined
from tui.widgets.pager import Pager


class Finder(HorizontalGroup):
    def __init__(self, *pagers: Pager) -> None:
        super().__init__()
        self._pagers = pagers
        self.field = Input(placeholder="Search; Enter finds the next", compact=True)
        self._matches = Label()

    def compose(self) -> ComposeResult:
        yield from (self.field, self._matches)

    def search(self) -> None:
        """Call it again when a pager has new text."""
        found = [pager.find(self.field.value) for pager in self._pagers if pager.text]
        self._matches.update(joined(f"{number:,} found" for number in found) if self.field.value else "")

    def on_input_changed(self) -> None:
        self.search()

    def on_input_submitted(self) -> None:
        for pager in self._pagers:
            pager.find_next()
