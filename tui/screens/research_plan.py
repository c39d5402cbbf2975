"""A research run's tasks and its cap, to change and approve before any worker starts."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from agent.research.proposal import Proposal
from agent.spending.account import shown
from tui.figures import amount_of_dollars, counted
from tui.parsing import whole_number
from tui.safe_text import one_line
from tui.screens.dialogs import Ask, Edit
from tui.screens.interruption import Interruption
from tui.widgets.options import Options
from tui.widgets.rows import MUTED


class ResearchPlan(Interruption[Proposal]):
    DEFAULT_CLASSES = "dialog wide"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start", "Start", priority=True),
        Binding("e", "edit", "Edit"),
        Binding("r,d,delete", "remove", "Remove"),
        Binding("a", "add", "Add"),
        Binding("c", "cap", "Cap"),
        Binding("escape", "close", "Not now"),
    ]

    def __init__(self, proposal: Proposal, label: Callable[[str], str], spent: str) -> None:
        super().__init__(
            "Research plan" if proposal.round == 1 else "Research plan: a second round, for gaps"
        )
        self._proposal, self._label, self._spent = proposal, label, spent
        self._tasks, self._price = Options(), Static(id="price")

    def body(self) -> ComposeResult:
        yield from (self._tasks, self._price)

    def on_mount(self) -> None:
        self._show(self._proposal, 0)

    def _show(self, proposal: Proposal, cursor: int) -> None:
        self._proposal, funded = proposal, proposal.funded
        self._tasks.set_options(
            Content.assemble(
                (f"{at + 1}. ", "bold"),
                one_line(task.text, 600),
                (" Past the cap." if at >= funded else "", "$text-warning"),
            )
            for at, task in enumerate(proposal.tasks)
        )
        self._tasks.highlighted = min(cursor, len(proposal.tasks) - 1) if proposal.tasks else None
        self._price.update(self._terms(proposal))

    def _terms(self, proposal: Proposal) -> Content:
        funding, unit, workers = proposal.funding, proposal.cap.unit, proposal.funded
        most = (
            f"The run {'costs' if unit == 'dollars' else 'uses'} at most {shown(proposal.cap.amount, unit)}."
        )
        why = " The price is unknown, so the cap counts tokens." if unit == "tokens" else ""
        parts = [f"Spent so far: {self._spent}."]
        if workers:
            share = shown(funding.share(workers), unit)
            on = f"{counted(workers, 'worker')} on {one_line(self._label(funding.worker_model), 50)}"
            parts.append(f"{on}: up to {share}{' each' if workers > 1 else ''}.")
            parts.append(f"Kept for the report: {shown(funding.kept_back(workers), unit)}.")
        else:
            parts.append("No worker starts, so the lead writes from what it has.")
        return Content.assemble((most, "bold"), why, "\n", ("\n".join(parts), MUTED))

    def action_start(self) -> None:
        self.dismiss(self._proposal)

    def action_remove(self) -> None:
        if (at := self._tasks.highlighted) is not None:
            self._show(self._proposal.without(at), at)

    def action_edit(self) -> None:
        async def edit(at: int) -> None:
            if text := await Edit(f"Task {at + 1}", self._proposal.tasks[at].text, "Save").answer(self):
                self._show(self._proposal.edited(at, text), at)

        if self._tasks.highlighted is not None:
            self.attempt(edit(self._tasks.highlighted))

    def action_add(self) -> None:
        async def add() -> None:
            if (
                text := await Ask("Add a task", "What should its worker find out?").answer(self)
            ) and text.strip():
                self._show(self._proposal.with_task(text), len(self._proposal.tasks))

        self.attempt(add())

    def action_cap(self) -> None:
        async def cap() -> None:
            amount, unit = self._proposal.cap.amount, self._proposal.cap.unit
            now = shown(amount, unit).removesuffix(" tokens")
            if text := await Ask("Cap", f"The most that the whole run may take, in {unit}.", now).answer(
                self
            ):
                wanted = amount_of_dollars(text) if unit == "dollars" else whole_number(text)
                self._show(self._proposal.capped(wanted), self._tasks.highlighted or 0)

        self.attempt(cap())
