"""Asks whether a call is run that may change or send out something, and shows all that it would send."""

import json
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from agent.tools.consent import Decision, Proposal
from tui.safe_text import one_line, printable
from tui.screens.interruption import Interruption
from tui.widgets.options import Options


class _Choices(Options):
    def action_cursor_up(self) -> None:
        """It stops at No: a stray Up must not wrap round to Always."""
        if self.highlighted:
            super().action_cursor_up()


class AskConsent(Interruption[Decision]):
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
        super().__init__(proposal.question)
        self._proposal = proposal
        self._arguments = VerticalScroll(Static(_arguments(proposal)), can_focus=False)

    def body(self) -> ComposeResult:
        yield from (Static(Content(one_line(reason, 200))) for reason in self._proposal.reasons)
        yield self._arguments
        always = Content(one_line(f"{self._proposal.always}, until Satchel is closed"))
        yield _Choices("No", *(["Yes, once"] if self._proposal.has_once else []), always)

    def action_page(self, direction: int) -> None:
        self._arguments.scroll_relative(y=direction * self._arguments.size.height, animate=False)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        is_last = event.option_index == event.option_list.option_count - 1
        self.dismiss("always" if is_last else "once" if event.option_index else "no")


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
