"""The Textual app: themes, keys and the palette around the chat.

It draws its first screen before the chat is imported, so what needs the chat is imported where it is used.
"""

import asyncio
import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen
from textual.theme import Theme, ThemeProvider

import themes
from agent.errors import SatchelError
from agent.paths import config_folder
from themes.catalog import THEMES, variable_defaults
from themes.user import load_themes
from tui.chat.opening import Opening
from tui.safe_text import printable

if TYPE_CHECKING:
    from tui.chat.screen import Chat

Afterwards = Literal["tour"] | None
_REPEATS_WITHIN = 0.7  # seconds: the longest usual wait before a held key repeats


class Satchel(App[Afterwards]):
    TITLE = "Satchel"
    CSS_PATH = Path(themes.__file__).with_name("satchel.tcss")

    chat: "Chat"  # once it is open

    def __init__(self, theme: str | None, model: str = "") -> None:
        super().__init__()
        self.opening, self.has_drawn = Opening(model), asyncio.Event()
        self._is_open = False
        self.animation_level = "none"
        own, self._complaints = load_themes(config_folder() / "themes")
        for each in (*THEMES, *own):
            self.register_theme(each)
        wanted = theme or THEMES[0].name
        if wanted not in self.available_themes:
            self._complaints.append(f"There is no theme named {wanted!r}. /theme lists them.")
        self.theme = self._first_theme = wanted if wanted in self.available_themes else THEMES[0].name
        self.stylesheet.set_variables(self.get_css_variables())
        self._styled_for = self.theme
        self._enter_over_chat: tuple[float, str] | None = None  # when, and what the prompt held

    def get_default_screen(self) -> Screen[None]:
        return self.opening

    def on_mount(self) -> None:
        self.opening.call_after_refresh(self.has_drawn.set)

    async def open(self, chat: "Chat") -> None:
        """Puts the chat over the first screen, with all that was typed there."""
        from tui.chat.keys import checked_keys

        self.chat = chat
        if self.opening.unsent:
            chat.drafts.put_off()  # it was not on the screen that the user typed at
        chat.typed_ahead, self.opening.typed = self.opening.typed, ""
        if keys := checked_keys(chat.workspace.launch.keys, self._complaints):
            self.set_keymap(keys)
        await self.push_screen(chat)
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        for complaint in self._complaints:
            self.warn(complaint)
        if not chat.conversation.choices.model:
            chat.call_after_refresh(chat.action_run, "/model")
        chat.set_focus(chat.composer)
        self._is_open = True
        while self.opening.held:
            await self.on_event(self.opening.held.pop(0))

    def warn(self, text: str) -> None:
        self.notify(printable(text), severity="warning", markup=False, timeout=12)

    async def on_event(self, event: events.Event) -> None:
        match event:
            case events.Key(key="ctrl+q" | "ctrl+c") if not self._is_open:
                self.exit()
            case events.Key() | events.Paste() if not self._is_open:
                self.opening.take(event)
            case events.Key() if not event.is_forwarded and self._is_left_over(event):
                pass
            case events.Key() | events.Paste() if not event.is_forwarded and self.chat.intercepts(event):
                pass
            case _:
                await super().on_event(event)

    def copy_to_clipboard(self, text: str) -> None:
        """macOS's Terminal ignores the escape code, and says nothing."""
        super().copy_to_clipboard(text)
        if sys.platform == "darwin":
            command, utf8 = ["pbcopy"], {**os.environ, "LANG": "en_US.UTF-8"}
            self.run_worker(
                partial(subprocess.run, command, input=text.encode(errors="replace"), env=utf8),
                thread=True,
                exit_on_error=False,
            )

    def _is_left_over(self, key: events.Key) -> bool:
        """An Enter that closed a screen and is still held must not go on to send the draft."""
        last, draft, is_on_chat = self._enter_over_chat, self.chat.composer.text, self.screen is self.chat
        is_held = key.key == "enter" and bool(
            last and key.time - last[0] < _REPEATS_WITHIN and draft == last[1]
        )
        self._enter_over_chat = (
            (key.time, draft) if is_held or (key.key == "enter" and not is_on_chat) else None
        )
        return is_held and is_on_chat and bool(draft)

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse and apply every style a second time at launch, for the same theme."""
        if self._styled_for != self.theme:
            self._styled_for = self.theme
            super().refresh_css(animate)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return variable_defaults()

    async def _remember_theme(self, theme: Theme) -> None:
        workspace = self.chat.workspace
        if theme.name != workspace.remembered.get("theme", self._first_theme):
            workspace.remembered["theme"] = theme.name
            with suppress(SatchelError):  # the theme is on screen all the same
                await workspace.preferences.set("theme", theme.name)

    def action_command_palette(self) -> None:
        from tui.screens.palette import Palette

        if self.screen is self.chat:
            self.push_screen(Palette())

    def search_themes(self) -> None:
        from tui.screens.palette import Palette

        if self.screen is self.chat:
            self.push_screen(Palette([ThemeProvider], placeholder="Search for themes…"))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        from tui.commands import COMMANDS

        for command in COMMANDS:
            run = partial(self.chat.action_run, f"/{command.name}")
            yield SystemCommand(command.name.capitalize(), command.meaning, run)
