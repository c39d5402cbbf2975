"""A screen that is a search field over a list."""

from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, OptionList, Static

from tui.screens.panel import Answer, Panel
from tui.widgets.options import Options

Found = TypeVar("Found")


class Searchable(Panel[Answer], Generic[Answer, Found]):
    """The field keeps the focus; the arrow keys move in the list."""

    DEFAULT_CLASSES = "searchable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "list('select')", "Open", priority=True),
        Binding("up", "list('cursor_up')", show=False),
        Binding("down", "list('cursor_down')", show=False),
        Binding("pageup", "list('page_up')", show=False),
        Binding("pagedown", "list('page_down')", show=False),
    ]

    def __init__(self, title: str, placeholder: str, when_empty: str) -> None:
        super().__init__(title)
        self._field, self._list = Input(placeholder=placeholder, compact=True), Options()
        self._list.can_focus = False
        self._nothing, self._when_empty = Static(classes="empty"), when_empty
        self._found: Sequence[Found] = ()

    def body(self) -> ComposeResult:
        yield from (self._field, self._list, self._nothing)

    async def search(self, text: str) -> Sequence[Found]:
        raise NotImplementedError

    def describe(self, found: Found) -> Content:
        raise NotImplementedError

    def choose(self, found: Found) -> None:
        raise NotImplementedError

    @property
    def highlighted(self) -> Found | None:
        return None if self._list.highlighted is None else self._found[self._list.highlighted]

    async def reload(self) -> None:
        text = self._field.value
        found = await self.search(text)
        if text == self._field.value:  # or a later search is on its way
            self._found = found
            self._list.set_options(map(self.describe, found))
            self._list.highlighted = 0 if found else None
            self._list.display, self._nothing.display = bool(found), not found
            self._nothing.update("Nothing matches." if text else self._when_empty)

    def on_mount(self) -> None:
        self.attempt(self.reload())

    def on_input_changed(self) -> None:
        self.attempt(self.reload())

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option in self._list.options:  # or a search has replaced the list since
            self.choose(self._found[event.option_index])

    async def action_list(self, action: str) -> None:
        await self._list.run_action(action)
