"""The entries of a table across documents. The fields are the stored format, as in entries.py."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from agent.history.checks import Mark
from agent.history.sources import Source

CellMark = Mark | Literal["not_reported", "corrected"]  # corrected: the user wrote it


def column_key(column: str) -> str:
    return " ".join(column.casefold().split())


@dataclass(frozen=True, slots=True)
class Cell:
    column: str
    value: str
    mark: CellMark
    reason: str = ""
    quote: str = ""  # as the model gave it
    passage: str = ""  # the document's whole sentences or rows around the quotation, if it has it
    offset: int = 0  # of the passage
    page: int = 0
    is_partial: bool = False  # the model saw only a part of the document
    is_final: bool = True  # not so while it has failed once, and is to be asked for again


@dataclass(frozen=True, slots=True)
class Row:
    source: Source
    cells: tuple[Cell, ...] = ()  # in no order, and only those that are filled
    failure: str = ""  # why the others are not

    def cell(self, column: str) -> Cell | None:
        return next((each for each in self.cells if each.column == column), None)

    def with_cells(self, *cells: Cell) -> Self:
        return replace(self, cells=tuple({each.column: each for each in (*self.cells, *cells)}.values()))


@dataclass(frozen=True, slots=True)
class Scope:
    """Which documents a table is of: those at some paths, or the library's, or else the conversation's."""

    paths: tuple[str, ...] = ()
    collection: str | None = None  # empty for the whole library


@dataclass(frozen=True, slots=True)
class Table:
    """Makes the open turn a table. Its rows start with the cells that earlier tables have paid for."""

    model: str
    columns: tuple[str, ...]
    scope: Scope
    rows: tuple[Row, ...]

    def due(self, row: Row) -> list[str]:
        """The columns that the row still needs."""
        done = {cell.column for cell in row.cells if cell.is_final}
        return [column for column in self.columns if column not in done]

    @property
    def waiting(self) -> int:
        """Rows that are neither finished nor failed."""
        return sum(not row.failure and bool(self.due(row)) for row in self.rows)

    def with_row(self, index: int, row: Row) -> Self:
        return replace(self, rows=(*self.rows[:index], row, *self.rows[index + 1 :]))


@dataclass(frozen=True, slots=True)
class RowChange:
    """A row as it stands after a reply, a failure, or the user's correction. It may come between turns."""

    turn: int
    index: int
    row: Row
    corrected: str = ""  # the column, if the user changed one
