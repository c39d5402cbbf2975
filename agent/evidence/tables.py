"""A table in words: for the user, and for the model that goes on to discuss it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, islice, takewhile

from agent.claims.legend import SYMBOLS
from agent.history.entries import Entry, Interjection, Question, Reply, Result
from agent.history.log import Log
from agent.history.messages import AssistantMessage, ToolCall
from agent.history.tables import Cell, CellMark, Row, RowChange, Table
from agent.retrieval.layout import StoredText
from agent.retrieval.listing import about
from agent.retrieval.quoting import Quoting, joined
from agent.text.passages import Span
from agent.text.tokens import count

CELL_SYMBOLS: dict[CellMark, str] = dict([*SYMBOLS.items(), ("not_reported", "–"), ("corrected", "✎")])
CELL_MARKS: dict[CellMark, str] = {
    "confirmed": "confirmed",
    "unconfirmed": "unconfirmed",
    "wrong": "wrong",
    "corrected": "corrected by the user",
    "not_reported": "not reported",
}
TABLE_CALL = ToolCall("table_1", "table", "{}")  # which no model wrote
_MARKUP = re.compile(r"[\\`*\[\]<|~$]|&(?=#?\w+;)|\b_|_\b")


def value_of(cell: Cell) -> str:
    if cell.mark != "not_reported":
        return cell.value
    return "Not reported in the part that was read" if cell.is_partial else "Not reported"


def tally(table: Table) -> str:
    """Such as "12 documents · ✓ 20 confirmed · ✗ 1 wrong · 1 failed"."""
    marks = Counter(cell.mark for row in table.rows for cell in row.cells)
    rows = {"failed": sum(bool(row.failure) for row in table.rows), "not filled yet": table.waiting}
    return " · ".join(
        [
            f"{len(table.rows):,} document{'' if len(table.rows) == 1 else 's'}",
            *(
                f"{CELL_SYMBOLS[mark]} {marks[mark]:,} {name}"
                for mark, name in CELL_MARKS.items()
                if marks[mark]
            ),
            *(
                f"{number:,} row{'' if number == 1 else 's'} {state}"
                for state, number in rows.items()
                if number
            ),
        ]
    )


def as_markdown(table: Table, most_rows: int | None = None) -> str:
    lines = list(islice(_lines(table), most_rows and most_rows + 2))
    return "\n".join([*(lines if lines[2:] else []), "", tally(table)]).strip()


def _lines(table: Table) -> Iterator[str]:
    """Two for the head, and one for each row that has been tried."""
    yield _line(["Document", *table.columns])
    yield "|" + "---|" * (len(table.columns) + 1)
    for row in table.rows:
        if row.cells or row.failure:
            cells = [_brief(cell) if (cell := row.cell(column)) else "" for column in table.columns]
            if row.failure and "" in cells:
                cells[cells.index("")] = f"Failed: {row.failure}"
            yield _line([row.source.url, *cells])


def _brief(cell: Cell) -> str:
    symbol = "" if cell.mark == "not_reported" else CELL_SYMBOLS[cell.mark]
    return " ".join(filter(None, [value_of(cell), symbol, f"p. {cell.page}" if cell.page else ""]))


def _line(cells: list[str]) -> str:
    return "| " + " | ".join(_MARKUP.sub(r"\\\g<0>", " ".join(each.split())) for each in cells) + " |"


def table_entries(table: Table, result_id: str, room: int) -> list[Entry]:
    """What ends a table's turn, with no model call. The answer has as many rows as fit `room` tokens.

    The result has the cells' passages, so that a later answer can cite the documents through it.
    """
    call, lines = TABLE_CALL, list(_lines(table))
    fitting = len(list(takewhile(lambda tokens: tokens <= room, accumulate(map(count, lines)))))
    more = f" It goes on for {len(lines) - fitting:,} more rows there." if lines[fitting:] else ""
    text = "\n".join(
        [*lines[:fitting], f"\n{tally(table)}. `recall` finds their quotations in {result_id}.{more}"]
    )
    rows = [row for row in table.rows if row.cells]
    quoting = joined("\n\n", map(_with_passages, rows))
    sources = tuple(row.source for row in rows)
    result = Result(
        result_id,
        call,
        quoting.text or "No row is filled.",
        sources,
        quotes=quoting.quotes,
        pages=quoting.pages,
    )
    answer = Reply(AssistantMessage(text), "partial" if table.waiting else "complete")
    return [Reply(AssistantMessage("", (call,))), result, answer]


def _with_passages(row: Row) -> Quoting:
    """A wrong value is left out, or it could bear out a claim that repeats it."""
    parts: list[str | Quoting] = [f"# {row.source.url}: {about(row.source)}".removesuffix(": ")]
    for cell in row.cells:
        value = "failed its check" if cell.mark == "wrong" else value_of(cell)
        stored = StoredText(
            row.source.url, "", cell.passage, cell.offset, ((0, cell.page),) if cell.page else ()
        )
        parts += (
            f"{cell.column}: {value}",
            cell.passage and stored.block(Span(0, len(cell.passage)), is_first=False),
        )
    return joined("\n", parts)


def corrections(log: Log) -> list[Interjection]:
    """Those since the last question. The table that the model has is frozen, like every message."""
    since = takewhile(lambda entry: not isinstance(entry, Question), reversed(log.entries))
    changes = reversed([each for each in since if isinstance(each, RowChange) and each.corrected])
    values = {
        f"{each.row.source.url}, {cell.column}": cell.value or "(nothing)"
        for each in changes
        if (cell := each.row.cell(each.corrected))
    }
    listed = "; ".join(f"{place}: {value}" for place, value in values.items())
    return [Interjection(f"The user has corrected the table. {listed}", "satchel")] if values else []
