"""Keys, commands, and how to read the sidebar."""

import textwrap
from collections.abc import Iterable, Mapping

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from tui.commands import COMMANDS, key_for
from tui.screens.panel import Panel
from tui.widgets.rows import MUTED

_KEY_WIDTH = 11
_TYPING = (
    ("Enter", "Send"),
    ("Ctrl+J", "Add a line"),
    ("Up, Down", "Earlier questions"),
    ("PgUp, PgDn", "Scroll the transcript"),
    ("Shift+Tab", "Into the transcript, where Up and Down choose a row; its keys show below. Esc goes back"),
    ("Tab", "Into the sidebar's budget and kept turns; Enter applies"),
    ("Ctrl+C", "Copy what is selected with the mouse"),
    ("Ctrl+P", "Find any command"),
)
_READING = (
    ("~9,120", "An estimate. A figure without ~ was billed by the provider"),
    ("5.2", "Turn 5, request 2: each round of tool calls adds a request"),
    ("cost", "Beside a policy: the next request's input, lost cache included"),
    ("excerpt", "The passages of a new result that best match the question"),
    ("receipt", "The sentences of an old result that the answer used"),
    ("stub", "One line that names the call"),
)


class Help(Panel[None]):
    def __init__(self, rebound: Mapping[str, str]) -> None:
        super().__init__("Help")
        self._rebound = rebound
        self._text = Static()

    def body(self) -> ComposeResult:
        yield VerticalScroll(self._text)

    def on_resize(self) -> None:
        width = min(self.size.width, 112) - 9
        keyed = ((key_for(each.name, self._rebound), each) for each in COMMANDS)
        sections = (
            _section("Commands", ((key, f"{each.usage:<28}", each.meaning) for key, each in keyed), width),
            _section("Typing and moving", ((key, "", meaning) for key, meaning in _TYPING), width),
            _section("Reading the figures", ((sign, "", meaning) for sign, meaning in _READING), width),
        )
        self._text.update(Content("\n\n").join(sections))


def _section(title: str, rows: Iterable[tuple[str, str, str]], width: int) -> Content:
    lines = [Content.styled(title, "bold")]
    for key, name, text in rows:
        indent = _KEY_WIDTH + len(name)
        meaning = f"\n{'':{indent}}".join(textwrap.wrap(text, max(width - indent, 10)))
        lines.append(Content.assemble((f"{key:<{_KEY_WIDTH}}", "$text-primary"), name, (meaning, MUTED)))
    return Content("\n").join(lines)
