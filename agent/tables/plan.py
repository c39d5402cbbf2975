"""A table before anything is sent: its rows, what is already paid for, and what the rest can cost."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from agent.accounting.framing import framing_for
from agent.accounting.prices import price
from agent.conversation import Conversation
from agent.errors import SatchelError, ToolError
from agent.history.log import Log
from agent.history.messages import UserMessage
from agent.history.request import Request, Usage
from agent.history.runs import Cap
from agent.history.sources import Source
from agent.history.tables import Cell, Row, RowChange, Scope, Table, column_key
from agent.providers.effort import thinking_room, thinks
from agent.settings import Effort
from agent.spending.account import Account, Need
from agent.tables.documents import TableDocument
from agent.tables.prompt import FILL_ROW, INSTRUCTIONS, message
from agent.text.tokens import count

MOST_ROWS = 10_000
_CELL = 90  # tokens that a value and its quotation usually take
_EXCERPTS, _EXCERPTS_AGAIN = 4_500, 1_500  # tokens for each column
_SHORT = 2_500  # tokens: a document that is sent whole a second time
_LEAST_THINKING = 4_000  # tokens, since a model may think without being known to


@dataclass(frozen=True, slots=True)
class Sizing:
    """How large one row's request and reply may be."""

    conversation: Conversation
    model: str

    @property
    def effort(self) -> Effort:
        """Thinking would be most of what so plain a job costs."""
        chosen = self.conversation.choices.effort
        return "low" if chosen == "default" and thinks(self.model) else chosen

    def request(self, text: UserMessage, columns: int) -> Request:
        thinking = max(thinking_room(self.model, self.effort), _LEAST_THINKING)
        output = min(4 * _CELL * columns + thinking, self.conversation.models.limits(self.model).answer)
        return Request(INSTRUCTIONS, (FILL_ROW,), (text,), output, effort=self.effort)

    def need(self, columns: int) -> Need:
        return Need(
            2 * _CELL * columns + thinking_room(self.model, "low" if thinks(self.model) else "default"),
            _CELL * columns,
        )

    def estimate(self, row: Row, columns: Sequence[str], tokens: int) -> int:
        """With that many tokens of the document."""
        framing = framing_for(self.model)
        frame = self.request(UserMessage(message(row, columns, "", is_whole=False)), len(columns))
        return framing.compose(frame).total + framing.message(UserMessage("", tokens))

    def room(self, row: Row, columns: Sequence[str], tokens: int, *, is_again: bool) -> int:
        """How much is sent of a document of that many tokens. A second try gets excerpts of a long one."""
        models, weight = (
            self.conversation.models,
            framing_for(self.model).message(UserMessage("", 10_000)) / 10_000,
        )
        ceiling = models.limits(self.model).ceiling / max(models.scale(self.model), 1)
        fits = int((ceiling - self.estimate(row, columns, 0)) / weight)
        if is_again:
            return min(tokens, fits, max(_SHORT, min(tokens // 3, _EXCERPTS_AGAIN * len(columns))))
        return tokens if tokens <= fits else min(fits, _EXCERPTS * len(columns))


class Price(NamedTuple):
    tokens: int  # of input, if no cell is asked for twice
    likely: float | None  # in dollars
    most: Cap  # if every estimate is far too low, every reply at its limit, and every cell asked for twice
    in_excerpts: int  # documents that do not fit whole


@dataclass(frozen=True, slots=True)
class TablePlan:
    table: Table
    documents: Sequence[TableDocument]  # one for each row
    sizes: dict[int, int]  # in tokens, by the index of each row that is to be filled

    def by(self, model: str) -> "TablePlan":
        return replace(self, table=replace(self.table, model=model))

    def first(self, rows: int) -> "TablePlan":
        return replace(self, sizes=dict(list(self.sizes.items())[:rows]))

    def price(self, conversation: Conversation) -> Price:
        """Blocking."""
        table, listed = self.table, conversation.models.listed(self.table.model)
        sizing, is_priced = Sizing(conversation, table.model), price(listed, Usage(1, 1)) is not None
        account = Account.under(conversation, Cap(0, "dollars" if is_priced else "tokens"))
        tokens, likely, most, in_excerpts = 0, 0.0, 0.0, 0
        for index, size in self.sizes.items():
            row, due = table.rows[index], table.due(table.rows[index])
            rooms = [sizing.room(row, due, size, is_again=is_again) for is_again in (False, True)]
            first, again = (sizing.estimate(row, due, room) for room in rooms)
            longest = sizing.request(UserMessage("", 0), len(due)).max_output
            usual = _CELL * len(due) + thinking_room(table.model, sizing.effort) // 4
            tokens, in_excerpts = tokens + first, in_excerpts + (rooms[0] < size)
            likely += price(listed, Usage(first, usual)) or 0
            most += account.most(table.model, first, longest) + account.most(table.model, again, longest)
        return Price(tokens, likely if is_priced else None, replace(account.cap, amount=most), in_excerpts)


async def plan_table(
    conversation: Conversation,
    model: str,
    columns: tuple[str, ...],
    scope: Scope,
    documents: Sequence[TableDocument],
    *,
    afresh: bool = False,
) -> TablePlan:
    """Keeps each cell that the conversation has for the same text and column; `afresh`, only the user's."""
    if len(documents) > MOST_ROWS:
        raise SatchelError(
            f"That is {len(documents):,} documents; a table takes {MOST_ROWS:,}.", "Choose a collection."
        )
    await conversation.models.provider(
        model
    )  # which knows its window, and misses a key before anything is spent
    known = {key: cell for key, cell in _cells(conversation.log) if not afresh or cell.mark == "corrected"}
    rows, sizes = [], {}
    for index, document in enumerate(documents):
        found = ((column, known.get((_content(document.source), column_key(column)))) for column in columns)
        row = Row(
            document.source,
            tuple(replace(cell, column=name) for name, cell in found if cell),
            document.failure,
        )
        if not row.failure and Table(model, columns, scope, ()).due(row):
            try:
                sizes[index] = await asyncio.to_thread(count, await document.read())
            except ToolError as error:
                row = replace(row, failure=str(error))
        rows.append(row)
    return TablePlan(Table(model, columns, scope, tuple(rows)), documents, sizes)


def _content(source: Source) -> str:
    return source.identity.hash if source.identity else source.url


def _cells(log: Log) -> Iterator[tuple[tuple[str, str], Cell]]:
    """Oldest first, and those of withdrawn turns too."""
    for entry in log.entries:
        rows = (
            entry.rows if isinstance(entry, Table) else (entry.row,) if isinstance(entry, RowChange) else ()
        )
        yield from (
            ((_content(row.source), column_key(cell.column)), cell) for row in rows for cell in row.cells
        )
