"""A table's turn: a request for each row, side by side and under one cap. A row is stored with its bill."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace

from agent.accounting.framing import framing_for
from agent.conversation import Conversation
from agent.embedding.vectors import DOCUMENTS
from agent.errors import SatchelError, ToolError
from agent.history.entries import Entry, RequestRecord, Sent, Withdrawal
from agent.history.manifests import Trace
from agent.history.messages import UserMessage
from agent.history.runs import Cap
from agent.history.tables import Cell, Row, RowChange
from agent.loop import closing
from agent.providers.base import Completion, ProviderError
from agent.providers.pace import MOST_AT_ONCE
from agent.retrieval.retriever import Retriever
from agent.sending.billed_request import Outgoing, send
from agent.sending.role import Role
from agent.spending.account import CAP_OPTIONS, OutOfMoney, shown
from agent.steering.opening import opening_entries
from agent.tables.cells import cells_in
from agent.tables.plan import Sizing, TablePlan
from agent.tables.prompt import excerpts, message

_ATTEMPTS = 4
_FAILURES_IN_A_ROW = 5  # after which the fault is hardly the documents'
_SMALLEST_ROOM = 200  # tokens
_NO_CELLS = {
    "max_tokens": "The model's reply was cut off at its length limit.",
    "refusal": "The model declined to read it.",
}


async def fill_table(
    conversation: Conversation, plan: TablePlan, cap: Cap, *, replace_last: bool = False
) -> None:
    await conversation.close_turn()
    opening = await opening_entries(Role(conversation), f"Table: {'; '.join(plan.table.columns)}")
    withdrawal: list[Entry] = [Withdrawal()] if replace_last else []
    async with closing(conversation):
        await conversation.record(*withdrawal, *opening, plan.table, cap)
        await _Filling(conversation, plan, cap).run()


async def correct(conversation: Conversation, turn: int, index: int, column: str, value: str) -> None:
    """The quotation stays, to show where to look."""
    if table := conversation.log.turns[turn - 1].table:
        old = table.rows[index].cell(column) or Cell(column, "", "not_reported")
        was = old.reason if old.mark == "corrected" else f"The model had: {old.value or 'nothing'}."
        cell = replace(old, value=" ".join(value.split()), mark="corrected", reason=was, is_final=True)
        await conversation.record(RowChange(turn, index, table.rows[index].with_cells(cell), column))


class _Filling:
    def __init__(self, conversation: Conversation, plan: TablePlan, cap: Cap) -> None:
        self._conversation, self._plan, self._cap = conversation, plan, cap
        self._sizing = Sizing(conversation, plan.table.model)
        self._turn = len(conversation.log.turns)
        self._failures = 0  # since the last success
        self._stop: SatchelError | None = None  # no more rows start, and those on their way are finished

    async def run(self) -> None:
        due, is_local = iter(self._plan.sizes), self._conversation.models.is_local(self._sizing.model)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(1 if is_local else MOST_AT_ONCE):
                    group.create_task(self._work(due))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        if isinstance(self._stop, OutOfMoney):
            left = sum(bool(self._due(index)) for index in self._plan.sizes)
            raise OutOfMoney(
                f"The cap of {shown(self._cap.amount, self._cap.unit)} does not pay for the last {left:,} of "
                f"{len(self._plan.table.rows):,} rows.",
                f"Go on with a higher {CAP_OPTIONS[self._cap.unit]}: no finished row is bought again.",
            )
        if self._stop:
            raise self._stop

    async def _work(self, due: Iterator[int]) -> None:
        for index in due:
            if self._stop:
                return
            try:
                await self._fill(index)
                self._failures = 0
            except OutOfMoney as error:
                self._stop = self._stop or error
            except SatchelError as error:
                self._failures += 1
                await self._conversation.record(self._change(index, failure=error.cause))
                if self._failures >= min(_FAILURES_IN_A_ROW, len(self._plan.sizes)):
                    self._stop = self._stop or error

    async def _fill(self, index: int) -> None:
        try:
            text = await self._plan.documents[index].read()
        except ToolError as error:
            raise SatchelError(str(error)) from None
        for _ in range(2):  # a cell that fails is asked for once more
            if not self._due(index):
                return
            try:
                reply = await self._ask(index, text)
            except ProviderError as error:
                if error.fault != "overflow" and not error.is_rate_limit:
                    raise
                reply = await self._ask(index, text)  # within the window, or at the pace, that it has taught
        if missing := [column for column in self._due(index) if not self._row(index).cell(column)]:
            raise SatchelError(_NO_CELLS.get(reply.stop, f"The model gave no cell for “{missing[0]}”."))

    async def _ask(self, index: int, text: str) -> Completion:
        conversation, sizing = self._conversation, self._sizing
        row, columns, size = self._row(index), self._due(index), self._plan.sizes[index]
        is_again = bool(row.cells) and all(map(row.cell, columns))
        room, sent = sizing.room(row, columns, size, is_again=is_again), text
        if room < min(size, _SMALLEST_ROOM):
            raise SatchelError(f"The columns leave no room for a document in the window of {sizing.model}.")
        if not (is_whole := room >= size):
            failed = (row.cell(column) for column in columns)
            queries = [*columns, *(f"{cell.value} {cell.quote}" for cell in failed if cell)]
            vectors = None if is_again else await Retriever(conversation).vectors(DOCUMENTS)
            sent = await asyncio.to_thread(excerpts, text, queries, room, vectors)
        asked = await asyncio.to_thread(UserMessage, message(row, columns, sent, is_whole=is_whole))
        request = sizing.request(asked, len(columns))
        estimate, policy = framing_for(sizing.model).compose(request), conversation.choices.policy
        record = RequestRecord(self._turn, index + 1, policy, sizing.model, estimate, purpose="table")
        note = message(row, columns, f"[{len(sent):,} characters, not kept in the log]", is_whole=is_whole)
        is_partial = not is_whole or row.source.version == "abstract" or row.source.scanned_pages > 0

        def checked(reply: Completion) -> list[Entry]:
            return [self._change(index, *cells_in(reply.message, row, columns, text, is_partial=is_partial))]

        trace = Trace(record, (Sent(-1, note=note, tokens=asked.tokens),))
        patience, need = conversation.settings.max_retry_wait, sizing.need(len(columns))
        return await send(conversation, Outgoing(request, trace, _ATTEMPTS, patience, need, entries=checked))

    def _row(self, index: int) -> Row:
        return (self._conversation.log.turns[self._turn - 1].table or self._plan.table).rows[index]

    def _due(self, index: int) -> list[str]:
        return self._plan.table.due(self._row(index))

    def _change(self, index: int, *cells: Cell, failure: str = "") -> RowChange:
        """What the user has written meanwhile stays."""
        due = self._due(index)
        row = self._row(index).with_cells(*(cell for cell in cells if cell.column in due))
        return RowChange(self._turn, index, replace(row, failure=failure))
