"""A table across documents, as it fills: sort, filter, read a cell's passage, and correct a cell."""

import re
from collections.abc import Callable
from typing import ClassVar, Protocol

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import DataTable, Input, Static

from agent.conversation import Conversation
from agent.errors import SatchelError, ToolError
from agent.events import Event, Logged
from agent.evidence.tables import CELL_MARKS, CELL_SYMBOLS, tally, value_of
from agent.history.checks import TurnEnd
from agent.history.tables import Cell, Row, RowChange, Table
from agent.tables.filling import correct
from agent.text.numbers import value
from tui.figures import counted, joined
from tui.safe_text import one_line
from tui.screens.dialogs import Ask, Pick
from tui.screens.panel import Panel
from tui.screens.reader import ReaderScreen
from tui.tables import documents_in
from tui.widgets.rows import MUTED
from tui.workspace import Workspace

_NARROWEST, _WIDEST = 16, 48  # cells of a column
_NUMBER = re.compile(r"([-−]?)(\d+(?:[.,]\d+)*)")
_COLOURS = {"confirmed": "text-success", "wrong": "text-error", "corrected": "text-primary"}
_FORMS = {"Excel workbook": "xlsx", "CSV": "table", "HTML report": "html"}


class Stoppable(Protocol):
    def stop(self) -> None: ...


class TableScreen(Panel[str]):
    """Gives "fill", or a form of export."""

    AUTO_FOCUS = "DataTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "read", "Passage", priority=True),
        Binding("f", "fill", "Fill"),
        Binding("s", "sort", "Sort"),
        Binding("slash", "filter", "Filter"),
        Binding("e", "correct", "Correct"),
        Binding("x", "export", "Export"),
        Binding("escape", "close", "Close"),
    ]

    def __init__(
        self,
        workspace: Workspace,
        conversation: Conversation,
        turn: int,
        runner: Stoppable,
        starting: Table | None,
    ) -> None:
        """`starting` is the table that is about to be logged as that turn."""
        super().__init__("Table")
        self._workspace, self._conversation, self._turn, self._runner = workspace, conversation, turn, runner
        self._starting = starting
        self._grid = DataTable[Text](fixed_columns=1, zebra_stripes=True, cursor_foreground_priority="css")
        self._filter = Input(placeholder="Filter by any words, or a mark such as: wrong", compact=True)
        self._detail, self._state = Static(id="detail"), Static(id="state")
        self._shown: list[int] = []  # the rows' indexes
        self._order: tuple[int, bool] | None = None  # a column, and whether it descends
        self._unsubscribe: Callable[[], None] = conversation.subscribe(self._hear)

    @property
    def _table(self) -> Table:
        table = self._starting or self._conversation.log.turns[self._turn - 1].table
        assert table is not None
        return table

    @property
    def _is_filling(self) -> bool:
        return bool(self._starting) or self._conversation.log.turns[self._turn - 1].end is None

    def body(self) -> ComposeResult:
        self._filter.display = False
        yield from (self._state, self._grid, self._filter, self._detail)

    def on_unmount(self) -> None:
        self._unsubscribe()

    def on_resize(self) -> None:
        self._draw()

    def _hear(self, event: Event) -> None:
        turns = self._conversation.log.turns
        if turns[self._turn - 1 :] and turns[self._turn - 1].table and self._starting:
            is_logged = isinstance(event, Logged) and isinstance(event.entry, Table | RowChange | TurnEnd)
            self._starting = None if is_logged else self._starting
        if not (self.is_mounted and self._grid.columns and isinstance(event, Logged)):
            return
        if (
            isinstance(change := event.entry, RowChange)
            and change.turn == self._turn
            and str(change.index) in self._grid.rows
        ):
            for at, text in enumerate(self._texts(change.row)):
                self._grid.update_cell(str(change.index), str(at), text)
        if isinstance(event.entry, RowChange | TurnEnd):
            self._describe()

    def _draw(self) -> None:
        table, grid, cursor = self._table, self._grid, self._grid.cursor_coordinate
        words = self._filter.value.casefold().split()
        self._shown = [
            at for at, row in enumerate(table.rows) if all(map(_searchable(row).__contains__, words))
        ]
        if self._order:
            column, descends = self._order
            values = {at: _sortable(table, table.rows[at], column) for at in self._shown}
            filled = sorted((at for at in values if values[at][1]), key=values.__getitem__, reverse=descends)
            self._shown = [*filled, *(at for at in values if not values[at][1])]
        grid.clear(columns=True)
        for at, name in enumerate(("Document", *table.columns)):
            arrow = "" if not self._order or self._order[0] != at else "▼ " if self._order[1] else "▲ "
            grid.add_column(
                self._fitted(at, Text(arrow + one_line(name))), width=self._width(at), key=str(at)
            )
        for at in self._shown:
            grid.add_row(*self._texts(table.rows[at]), key=str(at))
        grid.move_cursor(row=cursor.row, column=cursor.column if self._order or cursor.column else 1)
        self._describe()

    def _width(self, column: int) -> int:
        room, table = self.app.size.width - 8, self._table
        names = max(min(max(len(row.source.url) for row in table.rows[:200]), room // 4), len("▲ Document"))
        return (
            max(min((room - names - 2) // len(table.columns) - 2, _WIDEST), _NARROWEST) if column else names
        )

    def _fitted(self, column: int, text: Text) -> Text:
        text.truncate(self._width(column), overflow="ellipsis")
        return text

    def _texts(self, row: Row) -> list[Text]:
        colours, texts = self.app.theme_variables, [Text(one_line(row.source.url))]
        for cell in map(row.cell, self._table.columns):
            if cell is None:
                texts.append(
                    Text("failed" if row.failure else "…", colours["text-error"] if row.failure else "dim")
                )
            else:
                colour = colours[_COLOURS[cell.mark]] if cell.mark in _COLOURS else "dim"
                text = (one_line(value_of(cell)), "dim" if cell.mark == "not_reported" else "")
                texts.append(Text.assemble((f"{CELL_SYMBOLS[cell.mark]} ", colour), text))
        return [self._fitted(at, text) for at, text in enumerate(texts)]

    @property
    def _chosen(self) -> tuple[int, str] | None:
        """A row's index, and a column's name, which is empty for the documents'."""
        row, column = self._grid.cursor_coordinate
        return (self._shown[row], ("", *self._table.columns)[column]) if row < len(self._shown) else None

    def _describe(self) -> None:
        table = self._table
        if self._is_filling:
            advice = "Filling. f stops; Esc shows the sidebar."
        else:
            advice = (
                f"f prices the other {counted(table.waiting, 'row')}, or changes a column."
                if table.waiting
                else ""
            )
        self._state.update(Content.assemble(tally(table), (f"\n{advice}" if advice else "", "$text-primary")))
        chosen = self._chosen
        self._detail.update(
            _detail(table.rows[chosen[0]], chosen[1]) if chosen else Content("No row matches.")
        )

    def on_data_table_cell_highlighted(self) -> None:
        self._describe()

    def on_input_changed(self) -> None:
        self._draw()

    def action_filter(self) -> None:
        self._filter.display = True
        self._filter.focus()

    def action_close(self) -> None:
        if not self._filter.display:
            self.dismiss(None)
        self._filter.display, self._filter.value = False, ""
        self._grid.focus()

    def action_sort(self) -> None:
        column = self._grid.cursor_column
        self._order = column, self._order == (column, False)
        self._draw()

    def action_fill(self) -> None:
        self._runner.stop() if self._is_filling else self.dismiss("fill")

    def action_export(self) -> None:
        async def choose() -> None:
            if name := await Pick("Save the table as", list(_FORMS)).answer(self):
                self.dismiss(_FORMS[name])

        self.attempt(choose())

    def action_correct(self) -> None:
        async def ask(index: int, column: str) -> None:
            row = self._table.rows[index]
            old = cell.value if (cell := row.cell(column)) else ""
            new = await Ask("Correct the cell", one_line(f"{row.source.url}: {column}"), old).answer(self)
            if new is not None and new.strip() != old:
                await correct(self._conversation, self._turn, index, column, new)

        if (chosen := self._chosen) and chosen[1] and not self._starting:
            self.attempt(ask(*chosen))

    def action_read(self) -> None:
        if self._filter.has_focus:
            self._grid.focus()
        elif chosen := self._chosen:
            row = self._table.rows[chosen[0]]
            self.attempt(self._read(row, row.cell(chosen[1])))

    async def _read(self, row: Row, cell: Cell | None) -> None:
        passage = cell.passage if cell else ""
        try:
            documents = await documents_in(
                self._workspace, self._conversation, self._table.scope, lambda _: None
            )
            text = "".join([await each.read() for each in documents if each.source.url == row.source.url])
        except (SatchelError, ToolError):
            text = ""
        if not text or passage not in text:
            self.notify(
                "The document cannot be read as it was. The cell keeps its passage.", severity="warning"
            )
            return
        start = cell.offset if cell and text.startswith(passage, cell.offset) else text.find(passage)
        ReaderScreen(row.source.url, text, (start, start + len(passage)) if passage else None).open(self)


def _searchable(row: Row) -> str:
    cells = (f"{cell.value} {CELL_SYMBOLS[cell.mark]} {CELL_MARKS[cell.mark]}" for cell in row.cells)
    return " ".join([row.source.url, row.source.title, "failed" if row.failure else "", *cells]).casefold()


def _sortable(table: Table, row: Row, column: int) -> tuple[float, str]:
    """By the first figure, and those with none by their letters."""
    if not column:
        return 0, row.source.url.casefold()
    text = cell.value if (cell := row.cell(table.columns[column - 1])) else ""
    found = _NUMBER.search(text)
    try:
        return float(value(found[2])) * (-1 if found[1] and not found.start() else 1) if found else float(
            "inf"
        ), text.casefold()
    except ValueError:  # such as a version, 1.2.3
        return float("inf"), text.casefold()


def _detail(row: Row, column: str) -> Content:
    head = Content.styled(one_line(joined([column, row.source.title or row.source.url]), 150), MUTED)
    if (cell := row.cell(column)) is None:
        return Content.assemble(head, "\n", (one_line(row.failure, 400), "$text-error"))
    colour = f"${_COLOURS[cell.mark]}" if cell.mark in _COLOURS else MUTED
    verdict = "" if cell.mark == "not_reported" else f"  {CELL_SYMBOLS[cell.mark]} {CELL_MARKS[cell.mark]}. "
    quote = f"\n{f'p. {cell.page}: ' if cell.page else ''}“{one_line(cell.quote, 400)}”" if cell.quote else ""
    reason = "" if cell.mark == "confirmed" else one_line(cell.reason)
    return Content.assemble(
        head, "\n", (one_line(value_of(cell), 300), "bold"), (verdict + reason, colour), (quote, "italic")
    )
