"""This conversation under every policy."""

import asyncio
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from agent.analysis.best_policy import Comparison, compare
from agent.analysis.reconciling import differences
from agent.analysis.recording import recorded
from agent.analysis.replay import MODELLED, replay
from agent.analysis.under_all import UnderAll
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.policies import POLICIES
from tui import comparison as lines
from tui.figures import compact
from tui.output import table
from tui.safe_text import one_line
from tui.screens.panel import Panel
from tui.widgets.rows import MUTED, muted


class Compare(Panel[str]):
    """Gives the best policy, if the user takes it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("b", "take_best", "Switch to the best")]

    def __init__(self, conversation: Conversation) -> None:
        super().__init__("Every policy, replayed on this conversation")
        self._conversation = conversation
        self._text = Static(muted("Replaying…"))
        self._header_note = ""
        self._result: Comparison | None = None

    def body(self) -> ComposeResult:
        yield VerticalScroll(self._text)

    def on_mount(self) -> None:
        self.attempt(self._replay())

    async def _replay(self) -> None:
        """A turn at a time, so that closing the screen ends the work."""
        conversation, runs = self._conversation, []
        try:
            whole = await asyncio.to_thread(
                recorded, conversation.log, conversation.choices, conversation.models
            )
            for policy in POLICIES:
                self._text.update(muted(f"Replaying under {policy}…"))
                totals = replay(whole, policy, conversation.settings.summary_model)
                while run := await asyncio.to_thread(next, totals, None):
                    last = run
                runs.append(last)
        except SatchelError as error:
            self._text.update(muted(str(error)))
            return
        self._result = compare(whole, runs)
        await asyncio.to_thread((under_all := UnderAll()).catch_up, conversation.log)
        causes = differences(conversation.log, whole)
        self._header_note = lines.beside_header(self._result, under_all.cost, causes)
        self.on_resize()

    def on_resize(self) -> None:
        if self._result:
            self._text.update(_report(self._result, self._header_note, self.size.width - 12))

    def action_take_best(self) -> None:
        if self._result:
            self.dismiss(self._result.best)


def _report(result: Comparison, header_note: str, width: int) -> Content:
    return Content("\n").join(
        [
            Content.assemble((f"Best here: {result.best}. ", "bold $text-primary"), result.reason, "\n"),
            *_totals(result, width),
            muted(f"Priced as {one_line(result.model)}. {header_note}\n"),
            Content.styled("Each turn's first request, in tokens", "bold"),
            *_bars(result, max(min((width - 5) // len(POLICIES), 34) - 7, 4)),
            muted(f"\n{MODELLED}"),
        ]
    )


def _totals(result: Comparison, width: int) -> list[Content]:
    """Where one table would wrap, the dollars get their own."""
    cells = [lines.HEADER, *lines.totals(result)]

    def of(*columns: int) -> list[Content]:
        header, *rows = ([row[at] for at in columns] for row in cells)
        styles = [MUTED, *("bold $text-primary" if name == result.best else "" for name in POLICIES)]
        return list(map(Content.styled, table(header, rows).splitlines(), styles))

    whole = of(*range(len(lines.HEADER)))
    return whole if whole[0].cell_length <= width else [*of(0, 1, 2, 6, 7), Content(), *of(0, 3, 4, 5)]


def _bars(result: Comparison, width: int) -> list[Content]:
    largest = max(max(run.first_requests) for run in result.runs)
    rows = [muted("Turn " + "".join(name.ljust(width + 7) for name in POLICIES))]
    for turn, sizes in lines.by_turn(result):
        row = Content.styled(f"{turn:>4} ", MUTED)
        for name, tokens in zip(POLICIES, sizes, strict=True):
            colour = "$part-results" if name == result.best else "$part-history"
            cell = Content.assemble((lines.bar(tokens, largest, width), colour), f" {compact(tokens)}")
            row += cell.truncate(width + 7, pad=True)
        rows.append(row)
    return rows
