"""A list to choose from."""

from typing import Literal

from textual.widgets import OptionList


class Options(OptionList):
    def _move_page(self, direction: Literal[-1, 1]) -> None:
        """Textual's fails where the screen is too small for the list to have been laid out."""
        if (self.highlighted or 0) in self._index_to_line and self._lines:
            super()._move_page(direction)
