"""The frame that every screen over the chat shares: a title, a body, and its keys along the bottom."""

from collections.abc import Awaitable
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Footer

from agent.errors import SatchelError
from tui.safe_text import one_line, printable

Answer = TypeVar("Answer")


class Panel(ModalScreen[Answer | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", "Close")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self.frame = Vertical(classes="frame")
        self.frame.border_title = Content(one_line(title))

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.body()
            yield Footer(show_command_palette=False)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    async def answer(self, over: Widget) -> Answer | None:
        """Opens this screen and waits for it to close. Call it from a worker."""
        return await over.app.push_screen(self, wait_for_dismiss=True)

    def action_close(self) -> None:
        self.dismiss(None)

    def attempt(self, work: Awaitable[object]) -> None:
        """Runs `work` in the background, where it may open dialogs, and shows why it failed if it does."""

        async def guarded() -> None:
            try:
                await work
            except SatchelError as error:
                self.notify(printable(str(error)), severity="error", markup=False, timeout=12)

        self.run_worker(guarded())
