"""The Textual app: themes, keys and the palette around the chat."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

from textual import events
from textual.app import App, SystemCommand
from textual.screen import Screen
from textual.theme import Theme, ThemeProvider

import themes
from agent.errors import SatchelError
from agent.paths import config_folder
from themes.catalog import THEMES, variable_defaults
from themes.user import load_themes
from tui.chat.keys import checked_keys
from tui.chat.screen import Chat
from tui.commands import COMMANDS
from tui.screens.palette import Palette

Afterwards = Literal["tour"] | None
_REPEATS_WITHIN = 0.7  # seconds: the longest usual wait before a held key repeats


class Satchel(App[Afterwards]):
    TITLE = "Satchel"
    CSS_PATH = Path(themes.__file__).with_name("satchel.tcss")

    def __init__(self, chat: Chat) -> None:
        super().__init__()
        self.chat = chat
        self.animation_level = "none"
        launch = chat.workspace.launch
        own, self._complaints = load_themes(config_folder() / "themes")
        for theme in (*THEMES, *own):
            self.register_theme(theme)
        wanted = chat.workspace.remembered.get("theme") or launch.theme or THEMES[0].name
        if wanted not in self.available_themes:
            self._complaints.append(f"There is no theme named {wanted!r}. /theme lists them.")
        self.theme = self._first_theme = wanted if wanted in self.available_themes else THEMES[0].name
        self.stylesheet.set_variables(self.get_css_variables())
        self._styled_for = self.theme
        self.keys = checked_keys(launch.keys, self._complaints)
        self._enter_over_chat: tuple[float, str] | None = None  # when, and what the prompt held

    async def on_event(self, event: events.Event) -> None:
        if not (isinstance(event, events.Key) and not event.is_forwarded and self._is_left_over(event)):
            await super().on_event(event)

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

    def get_default_screen(self) -> Screen[None]:
        return self.chat

    def on_mount(self) -> None:
        if self.keys:
            self.set_keymap(self.keys)
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        for complaint in self._complaints:
            self.chat.say(complaint, "warning")
        if not self.chat.conversation.choices.model:
            self.chat.call_after_refresh(self.chat.action_run, "/model")

    async def _remember_theme(self, theme: Theme) -> None:
        workspace = self.chat.workspace
        if theme.name != workspace.remembered.get("theme", self._first_theme):
            workspace.remembered["theme"] = theme.name
            with suppress(SatchelError):  # the theme is on screen all the same
                await workspace.preferences.set("theme", theme.name)

    def action_command_palette(self) -> None:
        if self.screen is self.chat:
            self.push_screen(Palette())

    def search_themes(self) -> None:
        if self.screen is self.chat:
            self.push_screen(Palette([ThemeProvider], placeholder="Search for themes…"))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for command in COMMANDS:
            run = partial(self.chat.action_run, f"/{command.name}")
            yield SystemCommand(command.name.capitalize(), command.meaning, run)
