"""How to do the usual tasks; then the keys, the commands, and how to read the sidebar."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from agent.claims.legend import MEANINGS, SYMBOLS
from tui.commands import COMMANDS, key_for
from tui.screens.panel import Panel
from tui.widgets.rows import MUTED

_ROOMY = 90  # columns; with fewer, a long command has its meaning on the next line
# What the user wants, and the command that does it.
_TASKS = (
    ("Add your papers, for good", "library", "~/papers"),
    ("See what a request costs, and why", "request", ""),
    ("Send less of the history, or more", "policy", ""),
    ("Read what is kept of older turns", "summary", ""),
    ("Check an answer against its sources", "claims", ""),
    ("Ask every paper the same questions", "table", "Sample size; Main limit"),
    ("Have a long question researched", "research", "QUESTION"),
    ("Keep the last answer for later", "keep", ""),
    ("Come back to a conversation", "chats", ""),
    ("Save a report, or a table", "export", "report.html"),
)
_FILE_TASKS = (
    ("Ask about one file or picture", "@ and its path, in the question"),
    ("Have a figure or a scan read", "Ask; the model looks at the page"),
)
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
    ("next, cost", "Beside a policy: the next request's tokens and their price, with any cache that is lost"),
    ("r3", "The third result of a tool call in this conversation"),
    ("excerpt", "The passages of a new result that best match the question"),
    ("receipt", "The sentences of an old result that the answer used"),
    ("stub", "One line in place of a result, which names the call"),
    ("fold", "A request that writes older turns into the summary"),
    *((f"{SYMBOLS[mark]} {mark}", meaning.removesuffix(".")) for mark, meaning in MEANINGS.items()),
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
        commands = ((key_for(each.name, self._rebound), each.usage, each.meaning) for each in COMMANDS)
        tasks = [
            (task, key_for(name, self._rebound) or f"/{name} {example}") for task, name, example in _TASKS
        ]
        sections = (
            _tasks([tasks[0], *_FILE_TASKS, *tasks[1:]], width),
            _section("Commands", commands, width, key_width=8, name_width=30 if width >= _ROOMY else 18),
            _section("Typing and moving", ((key, "", meaning) for key, meaning in _TYPING), width),
            _section("Reading the figures", ((sign, "", meaning) for sign, meaning in _READING), width),
        )
        self._text.update(Content("\n\n").join(sections))


def _tasks(tasks: Sequence[tuple[str, str]], width: int) -> Content:
    indent = max(len(task) for task, _ in tasks) + 2
    below = f"\n{'':{indent}}"
    lines = (
        Content.assemble(
            task.ljust(indent), (below.join(textwrap.wrap(how, max(width - indent, 10))), "$text-primary")
        )
        for task, how in tasks
    )
    return Content("\n").join([Content.styled("To do this", "bold"), *lines])


def _section(
    title: str, rows: Iterable[tuple[str, str, str]], width: int, key_width: int = 12, name_width: int = 0
) -> Content:
    lines, indent = [Content.styled(title, "bold")], key_width + name_width
    for key, name, text in rows:
        head = Content.assemble((f"{key} ".ljust(key_width), "$text-primary"), name)
        below = f"\n{'':{indent}}"
        gap = " " * (indent - head.cell_length) if head.cell_length + bool(name) <= indent else below
        meaning = below.join(textwrap.wrap(text, max(width - indent, 10)))
        lines.append(Content.assemble(head, gap, (meaning, MUTED)))
    return Content("\n").join(lines)
