"""A table's documents, columns and price, to change and approve before anything is sent."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from agent.conversation import Conversation
from agent.history.runs import Cap
from agent.history.tables import Scope
from agent.providers.names import cheapest_model
from agent.spending.account import Account, shown
from agent.tables.columns import columns_from
from agent.tables.plan import TablePlan
from tui.figures import amount_of_dollars, counted
from tui.parsing import whole_number
from tui.safe_text import one_line
from tui.screens.dialogs import Ask, Edit, Pick
from tui.screens.interruption import Interruption
from tui.tables import folder_scope, price_words, scope_name
from tui.widgets.rows import MUTED

_FIRST_ROWS = 3
_SHOWN_COLUMNS = 8
_ANOTHER = "another folder…"

Planner = Callable[[str, tuple[str, ...], Scope], Awaitable[TablePlan]]


class Approved(NamedTuple):
    plan: TablePlan
    cap: Cap


class TablePlanDialog(Interruption[Approved]):
    DEFAULT_CLASSES = "dialog wide"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start", "Start", priority=True),
        Binding("e", "edit", "Columns"),
        Binding("d", "documents", "Documents"),
        Binding("m", "model", "Model"),
        Binding("c", "cap", "Cap"),
        Binding("escape", "close", "Not now"),
    ]

    def __init__(
        self, conversation: Conversation, plan: TablePlan, planner: Planner, scopes: Sequence[Scope]
    ) -> None:
        super().__init__("Table plan")
        self._conversation, self._plan, self._planner, self._scopes = conversation, plan, planner, scopes
        self._models = list(
            dict.fromkeys((plan.table.model, cheapest_model(plan.table.model), conversation.choices.model))
        )
        self._own_cap: float | None = None
        self._priced: Approved | None = None  # what the screen shows
        self._terms = Static()

    def body(self) -> ComposeResult:
        yield self._terms

    def on_mount(self) -> None:
        self.attempt(self._show(self._plan))

    async def _show(self, plan: TablePlan) -> None:
        self._plan, self._priced = plan, None
        priced, terms = await asyncio.to_thread(self._price, plan)
        if plan is self._plan:
            self._priced = priced
            self._terms.update(terms)

    def _price(self, plan: TablePlan) -> tuple[Approved, Content]:
        conversation, table = self._conversation, plan.table
        label, price = conversation.models.label, plan.price(conversation)
        limits = [price.most.amount, *([] if self._own_cap is None else [self._own_cap])]
        if overall := Account.overall(conversation):
            overall.most(table.model, 1, 1)  # refuses a model whose price is unknown
            limits.append(max(overall.left, 0))
        cap = replace(price.most, amount=min(limits))

        tried = {cell.column for row in table.rows for cell in row.cells}
        is_trial = len(plan.sizes) > _FIRST_ROWS and not tried.issuperset(table.columns)
        now = plan.first(_FIRST_ROWS) if is_trial else plan
        lines: list[Content | str] = [*self._contents(plan), ""]
        to_fill = f"{counted(len(plan.sizes), 'row')} to fill with {one_line(label(table.model), 50)}"
        lines.append(Content.styled(f"{to_fill}: {price_words(price, cap)}.", "bold"))
        notes = [
            f"With {one_line(label(model), 50)} (m): {price_words(plan.by(model).price(conversation))}."
            for model in self._models
            if model != table.model
        ]
        if not table.columns[1:] and "," in table.columns[0]:
            notes.append("That is one column. Semicolons part columns, and e edits them.")
        if price.in_excerpts:
            notes.append(
                f"Too long to send whole, so sent as excerpts: {counted(price.in_excerpts, 'document')}."
            )
        if (price.tokens if price.likely is None else price.likely) > cap.amount:
            notes.append("The cap will not pay for every row.")
        lines += (Content.styled(note, MUTED) for note in notes)
        if is_trial:
            trial = now.price(conversation)
            cap = replace(cap, amount=min(cap.amount, trial.most.amount))
            lines += (
                "",
                f"Enter fills the first {_FIRST_ROWS}, {price_words(trial, cap)}. The rest waits.",
            )
        return Approved(now, cap), Content("\n").join(
            Content(each) if isinstance(each, str) else each for each in lines
        )

    def _contents(self, plan: TablePlan) -> list[Content]:
        table = plan.table
        names = ", ".join(row.source.url for row in table.rows[:40])
        failed = sum(bool(row.failure) for row in table.rows)
        head = f"{counted(len(table.rows), 'document')} in {one_line(scope_name(table.scope), 60)}"
        columns = [f"{at}. {one_line(each, 68)}" for at, each in enumerate(table.columns[:_SHOWN_COLUMNS], 1)]
        if more := table.columns[_SHOWN_COLUMNS:]:
            columns.append(f"and {len(more)} more")
        return [
            Content.assemble(
                (head, "bold"), (f", of which {failed:,} cannot be read" if failed else "", "$text-warning")
            ),
            Content.styled(one_line(names, 130), MUTED),
            Content(""),
            *map(Content, columns),
        ]

    async def _replan(
        self, model: str = "", columns: tuple[str, ...] = (), scope: Scope | None = None
    ) -> None:
        table = self._plan.table
        await self._show(
            await self._planner(model or table.model, columns or table.columns, scope or table.scope)
        )

    def action_start(self) -> None:
        if self._priced:
            self.dismiss(self._priced)

    def action_model(self) -> None:
        following = self._models.index(self._plan.table.model) + 1
        self.attempt(self._replan(self._models[following % len(self._models)]))

    def action_edit(self) -> None:
        async def edit() -> None:
            if text := await Edit(
                "Columns, one on each line", "\n".join(self._plan.table.columns), "Save"
            ).answer(self):
                await self._replan(columns=columns_from(text.splitlines()))

        self.attempt(edit())

    def action_documents(self) -> None:
        async def choose() -> None:
            scopes = {scope_name(each): each for each in self._scopes}
            name = await Pick("A row for each document in", [*scopes, _ANOTHER]).answer(self)
            if name in scopes:
                await self._replan(scope=scopes[name])
            elif name and (typed := await Ask("A folder of documents").answer(self)):
                await self._replan(scope=folder_scope(typed))

        self.attempt(choose())

    def action_cap(self) -> None:
        async def cap(now: Cap) -> None:
            ask = Ask(
                "Cap",
                f"The most that it may take, in {now.unit}.",
                shown(now.amount, now.unit).removesuffix(" tokens"),
            )
            if text := await ask.answer(self):
                self._own_cap = amount_of_dollars(text) if now.unit == "dollars" else whole_number(text)
                await self._show(self._plan)

        if self._priced:
            self.attempt(cap(self._priced.cap))
