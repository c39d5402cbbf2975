"""The frame that every screen over the chat shares: a title, a body, and its keys along the bottom.

Keys can arrive faster than screens open and close, so a panel opens once and closes once.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from agent.errors import SatchelError
from tui.safe_text import one_line, printable
from tui.widgets.key_bar import KeyBar

Answer = TypeVar("Answer")


class Panel(ModalScreen[Answer | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", "Close")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self.frame = Vertical(classes="frame")
        self.frame.border_title = Content(one_line(title))
        self._identity = type(self), title
        self._on_close: Callable[[Answer | None], object] = lambda answer: None
        self._is_closed = False

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.body()
            yield KeyBar(last="close")

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def open(self, over: Widget) -> bool:
        """Does nothing, and says so, if one like it is open already or `over` has closed."""
        stack = over.app.screen_stack
        is_open = any(isinstance(each, Panel) and each._identity == self._identity for each in stack)
        if is_open or not over.is_attached or over.screen not in stack:
            return False
        over.app.push_screen(self)
        return True

    async def answer(self, over: Widget) -> Answer | None:
        """Opens this screen and waits for it to close. Cancelling the wait closes it."""
        answers: asyncio.Queue[Answer | None] = asyncio.Queue()
        self._on_close = answers.put_nowait
        if not self.open(over):
            return None
        try:
            return await answers.get()
        finally:
            self.dismiss(None)

    def dismiss(self, result: Answer | None = None) -> AwaitComplete:
        """Textual's own closes whichever screen is on top. One that is covered goes when it is uncovered."""
        if self._is_closed:
            return AwaitComplete()
        self._is_closed = True
        self._on_close(result)
        return super().dismiss(result) if self.is_active else AwaitComplete()

    def on_screen_resume(self) -> None:
        if self._is_closed and self.is_active:
            super().dismiss(None)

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
