"""Keys, commands, and how to read the sidebar."""

from collections.abc import Iterable, Mapping

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from tui.chat.commands import COMMANDS, key_name
from tui.screens.panel import Panel
from tui.widgets.rows import MUTED

_TYPING = (
    ("Enter", "Send"),
    ("Ctrl+J", "Add a line"),
    ("Up, Down", "Earlier questions"),
    ("PgUp, PgDn", "Scroll the transcript"),
    ("Shift+Tab", "Into the transcript: Up and Down choose, Enter expands or opens,"),
    ("", "p pins, d drops, c copies the answer, f forks, Esc goes back"),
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

    def body(self) -> ComposeResult:
        commands = (
            (key_name(self._rebound.get(each.id, each.key)), f"{each.usage:<27}", each.meaning)
            for each in COMMANDS
        )
        sections = (
            _section("Commands", commands),
            _section("Typing and moving", ((key, "", meaning) for key, meaning in _TYPING)),
            _section("Reading the figures", ((sign, "", meaning) for sign, meaning in _READING)),
        )
        yield VerticalScroll(Static(Content("\n\n").join(sections)))


def _section(title: str, rows: Iterable[tuple[str, str, str]]) -> Content:
    lines = (
        Content.assemble((f"{key:<11}", "$text-primary"), name, (text, MUTED)) for key, name, text in rows
    )
    return Content("\n").join([Content.styled(title, "bold"), *lines])
