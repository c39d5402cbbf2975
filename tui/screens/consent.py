"""Asks whether a tool that may change something is run, and shows all that it would be sent."""

import json
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from agent.tools.mcp.consent import Decision, Proposal
from tui.safe_text import one_line, printable
from tui.screens.panel import Panel

# It can open under a user who is typing, so no letter answers it, and a stray Enter declines.
_CHOICES: dict[Decision, str] = {
    "no": "No",
    "once": "Run it once",
    "always": "Always run this tool, until Satchel is closed",
}
_REPEAT = "An earlier attempt at this turn may have run this tool already."


class AskConsent(Panel[Decision]):
    DEFAULT_CLASSES = "dialog"
    DEFAULT_CSS = """
    AskConsent VerticalScroll { height: auto; max-height: 40vh; margin: 1 0; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close", "No"),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", "Scroll the arguments", priority=True),
    ]

    def __init__(self, proposal: Proposal) -> None:
        super().__init__(f"Run {proposal.name}?")
        self._proposal = proposal
        self._arguments = VerticalScroll(Static(_arguments(proposal)), can_focus=False)

    def body(self) -> ComposeResult:
        yield Static(Content("This tool may change things."))
        if description := one_line(self._proposal.description, 120):
            yield Static(Content.styled(f"Its server says: {description}", "$text-muted"))
        if self._proposal.is_repeat:
            yield Static(Content.styled(_REPEAT, "$text-warning"))
        yield self._arguments
        yield OptionList(*_CHOICES.values())

    def action_page(self, direction: int) -> None:
        self._arguments.scroll_relative(y=direction * self._arguments.size.height, animate=False)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(_CHOICES)[event.option_index])


def _arguments(proposal: Proposal) -> Content:
    """Short ones first, so that a long text cannot push a path out of sight."""
    shown = sorted(proposal.arguments.items(), key=lambda each: len(_visible(each[1])))
    lines = [Content.assemble((f"{_visible(name)}: ", "bold"), _visible(value)) for name, value in shown]
    return Content("\n").join(lines) if lines else Content("No arguments.")


def _visible(value: Any) -> str:
    """What cannot be printed is spelled out, since the server would get it."""
    text = value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False, indent=2)
    escapes = {ord(each): ascii(each)[1:-1] for each in set(text) if not printable(each)}
    return text.translate(escapes).replace("\n", "\n  ")
