"""A dialog that opens unasked, perhaps under a user who is typing. Typing never steers it."""

from textual import events
from textual.app import ComposeResult
from textual.timer import Timer
from textual.widgets import Static

from tui.screens.panel import Answer, Panel
from tui.widgets.composer import Composer

_NEXT_LETTER = 0.4  # seconds within which a second letter shows that the first was no command
_TO_ANSWER = ("tab", "down")


class Interruption(Panel[Answer]):
    DEFAULT_CSS = "Interruption #typing { color: $text-warning; }"

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self._composer: Composer | None = None
        self._hint = Static("Your typing goes on in the prompt. Tab comes here.", id="typing")
        self._hint.display = False
        self._letter: tuple[events.Key, Timer] | None = None

    def compose(self) -> ComposeResult:
        self.frame.compose_add_child(self._hint)
        yield from super().compose()

    def interrupt(self, composer: Composer) -> None:
        self._composer, self._hint.display = composer, bool(composer.text)

    def takes(self, event: events.Key | events.Paste) -> bool:
        """Whether the event is dealt with here, and so is not for the dialog's own keys."""
        if self._composer is None:
            return False
        is_text = isinstance(event, events.Paste) or event.is_printable
        key = event.key if isinstance(event, events.Key) else ""
        if self._hint.display:
            if key in _TO_ANSWER:
                self._hint.display = False
            elif key not in ("escape", "ctrl+q"):
                self._composer.take(event)
            return key not in ("escape", "ctrl+q")
        if not is_text:
            self._obey()
            return False
        if isinstance(event, events.Key) and not self._letter and key in self.active_bindings:
            self._letter = event, self.set_timer(_NEXT_LETTER, self._obey)
            return True
        self._hint.display = True
        for each in filter(None, (self._waiting_letter(), event)):
            self._composer.take(each)
        return True

    def _waiting_letter(self) -> events.Key | None:
        waiting, self._letter = self._letter, None
        if waiting:
            waiting[1].stop()
        return waiting[0] if waiting else None

    def _obey(self) -> None:
        if letter := self._waiting_letter():
            getattr(self, f"action_{self.active_bindings[letter.key].binding.action}")()
