"""The rows that are saved of a table: one across documents, or one in an ordinary answer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from agent.claims.annotation import passage_text
from agent.evidence.tables import CELL_MARKS, value_of
from agent.history.log import Log
from agent.history.tables import Cell, Table
from agent.history.turns import Turn
from agent.text.markdown import parse
from store.report.bibliography import Entry, appeared_in, credit, doi_address
from store.report.contents import Answer, alone
from store.report.spreadsheet import Sheet

if TYPE_CHECKING:
    from markdown_it.token import Token

_PARTS = ("mark", "page", "quotation")
_EVIDENCE = ("Marks", "Pages", "Passages", "References")


def has_table(turn: Turn) -> bool:
    return bool(turn.table) or (
        "|" in turn.answer and any(each.type == "table_open" for each in parse(turn.answer))
    )


def sheets_of(log: Log, turn: Turn) -> list[Sheet]:
    answer, _ = alone(log, turn)
    tables = [_across_documents(turn.table, answer.entries)] if turn.table else _in_answer(log, answer)
    return [
        Sheet(f"Turn {turn.number}" + (f" ({at})" if at > 1 else ""), rows)
        for at, rows in enumerate(tables, 1)
    ]


def _across_documents(table: Table, entries: Sequence[Entry]) -> list[list[str]]:
    """The values stand side by side, and what bears them out follows."""
    columns = table.columns
    rows = [
        [
            "Document",
            *columns,
            *(f"{column}: {part}" for part in _PARTS for column in columns),
            "Reference",
            "Problem",
        ]
    ]
    for row, entry in zip(table.rows, entries, strict=True):
        cells = chain.from_iterable(zip(*map(_parts, map(row.cell, columns)), strict=True))
        problem = row.failure or ("Not filled yet." if len(row.cells) < len(columns) else "")
        rows.append([row.source.url, *cells, _cited(entry), problem])
    return rows


def _parts(cell: Cell | None) -> tuple[str, ...]:
    if cell is None:
        return ("",) * (len(_PARTS) + 1)
    mark = f"{cell.mark}: {cell.reason}" if cell.mark in ("wrong", "corrected") else CELL_MARKS[cell.mark]
    return value_of(cell), mark, str(cell.page or ""), cell.quote


def _in_answer(log: Log, answer: Answer) -> list[list[list[str]]]:
    """If its cells cite, each row ends with what was found for them."""
    tables = []
    for rows in _tables(parse(answer.text)):
        texts = [["".join(_text(token, answer) for token in cell).strip() for cell in row] for row in rows]
        pins = [[each.meta["number"] for cell in row for each in cell if each.type == "pin"] for row in rows]
        if any(pins[1:]):
            texts[0] += _EVIDENCE
            for text, numbers in zip(texts[1:], pins[1:], strict=True):
                text += _evidence(log, answer, dict.fromkeys(answer.markers[each].claim for each in numbers))
        tables.append(texts)
    return tables


def _tables(tokens: list["Token"]) -> Iterator[list[list[list["Token"]]]]:
    rows: list[list[list[Token]]] = []
    for token, following in zip(tokens, [*tokens[1:], *tokens[:1]], strict=True):
        if token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            rows[-1].append(following.children or [])
        elif token.type == "table_close":
            yield rows
            rows = []


def _text(token: "Token", answer: Answer) -> str:
    return answer.markers[token.meta["number"]].text if token.type == "pin" else token.content


def _evidence(log: Log, answer: Answer, indexes: Iterable[int]) -> list[str]:
    claims = [answer.claims[index] for index in indexes]
    passages = [passage for each in claims for passage in each.passages]
    entries = (answer.entries[at] for each in claims for at in each.claim.references)
    return [
        "; ".join(f"{each.mark}: {each.reason}" if each.mark == "wrong" else each.mark for each in claims),
        "; ".join(dict.fromkeys(str(each.page) for each in passages if each.page)),
        " … ".join(dict.fromkeys(passage_text(log, each) for each in passages)),
        " ".join(dict.fromkeys(f"[{entry.number}] {_cited(entry)}" for entry in entries)),
    ]


def _cited(entry: Entry) -> str:
    source = entry.source
    parts = credit(source), source.title, appeared_in(source), doi_address(source) or source.url
    return ". ".join(dict.fromkeys(filter(None, [*parts, *(each.text for each in entry.cautions)])))
