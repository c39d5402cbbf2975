"""All that the chat's actions, runner and start-up know of the screen."""

from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from textual.app import App
from textual.notifications import SeverityLevel

from agent.conversation import Conversation
from tui.transcript.view import Transcript
from tui.widgets.status import Status

if TYPE_CHECKING:
    from tui.screens.panel import Panel

Answer = TypeVar("Answer")


class Voice(Protocol):
    """For telling the user things."""

    status: Status

    def say(self, text: str, severity: SeverityLevel = "information") -> None: ...

    def complain(self, error: Exception) -> None: ...

    def give_back(self, text: str) -> None:
        """Puts words that were not sent back into the prompt."""


class View(Voice, Protocol):
    transcript: Transcript

    @property
    def app(self) -> App[Any]: ...

    async def ask(self, panel: "Panel[Answer]") -> Answer | None:
        """Opens that screen, and waits for it to close."""

    def show(self, conversation: Conversation) -> None:
        """Draws it, and from then on whatever it announces."""

    def draft(self) -> str: ...

    def show_attachments(self) -> None: ...

    def toggle_sidebar(self) -> None: ...
