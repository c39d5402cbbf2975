"""Turns sheets into SQLite tables, and describes them for the model. All of it runs in a child process."""

import io
import sqlite3
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from agent.errors import ToolError
from agent.reading.document import Document, with_notes
from agent.reading.extract import read_sheets
from agent.reading.table import Sheet, Sheets, markdown_table
from agent.tools.sql.database import in_quotes, quoted
from agent.tools.sql.loaded import Loaded, Made, Wanted
from agent.tools.sql.names import table_name
from agent.tools.sql.tables import Table, table_in

_MOST_ROWS_SENT = 50
_LONGEST_SENT = 8_000  # characters. A sheet that passes both limits is described instead
_FIRST_ROWS = 5
_LONGEST_SAMPLE = 200  # characters of a cell
_LONGEST_LIST = 2_000_000  # bytes of a workbook's list of its sheets


def sheet_names(workbooks: Sequence[Path | bytes]) -> list[list[str]]:
    return [_sheet_names(each) for each in workbooks]


def _sheet_names(workbook: Path | bytes) -> list[str]:
    from agent.reading.formats.office import parse

    try:
        file = io.BytesIO(workbook) if isinstance(workbook, bytes) else workbook
        with zipfile.ZipFile(file) as archive, archive.open("xl/workbook.xml") as part:
            listed = parse(part.read(_LONGEST_LIST)).iterfind("{*}sheets/*")
    except Exception:  # a query that names it will be told what is wrong with it
        return [""]
    return [each.get("name", "") for each in listed if each.get("state", "visible") == "visible"]


def load(files: Sequence[Wanted]) -> Loaded:
    made, failures = {}, []
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("PRAGMA user_version = 0")  # a database with no page cannot be serialized
        for file, content, tables in files:
            try:
                book = read_sheets(content if isinstance(content, bytes) else content.read_bytes(), file)
            except (ToolError, OSError) as error:
                failures.append(f"{file} cannot be read: {error}")
                continue
            sheets = {sheet.name: sheet for sheet in book.sheets}
            for name, title in tables:
                sheet = book.sheets[0] if len(book.sheets) == 1 else sheets.get(title, Sheet(title, []))
                if (table := table_in(sheet)).columns:
                    _create(connection, name, table)
                    notes = [*(("", note) for note in sheet.omissions), *_notes(name, table)]
                    made[name.lower()] = Made(file, _declaration(name, table), notes)
        connection.commit()
        return Loaded(connection.serialize(), made, failures)


def _create(connection: sqlite3.Connection, name: str, table: Table) -> None:
    # A column of type DATE would turn a year that it is compared with into a number.
    kinds = (
        f"{in_quotes(title)} {each.type.replace('DATE', 'TEXT')}" for title, each in table.columns.items()
    )
    connection.execute(f"CREATE TABLE {in_quotes(name)} ({', '.join(kinds)})")
    connection.executemany(
        f"INSERT INTO {in_quotes(name)} VALUES ({', '.join('?' * len(table.columns))})",
        zip(*(each.values for each in table.columns.values()), strict=True),
    )


def described(file: str, book: Sheets) -> Document:
    """An attached file: each sheet as a table to query, and then whole, or its first rows if it is large."""
    blocks, notes = [], list(book.notes)
    for sheet in book.sheets:
        table = table_in(sheet)
        name = table_name(file, sheet.name, len(book.sheets))
        notes += [*sheet.omissions, *(note for _, note in _notes(name, table))]
        if table.columns or sheet.remarks:
            blocks += [
                sheet.name and f"## {sheet.name}",
                *_body(sheet, name, table),
                "\n".join(sheet.remarks),
            ]
    text = with_notes("\n\n".join(filter(None, blocks)), notes)
    return Document("", text, is_queried=any(map(_is_large, book.sheets)))


def _is_large(sheet: Sheet) -> bool:
    length = sum(3 + len(cell.text) for row in sheet.rows for cell in row)
    return len(sheet.rows) > 1 + _MOST_ROWS_SENT and length > _LONGEST_SENT


def _body(sheet: Sheet, name: str, table: Table) -> Iterator[str]:
    if not table.columns:
        return
    rows = len(next(iter(table.columns.values())).values)
    yield f"For sql_query: {_declaration(name, table)}, with {rows:,} {'row' if rows == 1 else 'rows'}."
    if not _is_large(sheet):
        yield markdown_table([cell.text for cell in row] for row in sheet.rows)
        return
    first = islice(zip(*(each.values for each in table.columns.values()), strict=True), _FIRST_ROWS)
    yield from table.around
    yield f"Only the first {_FIRST_ROWS} rows are shown. Query it for anything else."
    yield markdown_table(
        [list(table.columns), *([*map(_sample, row)] for row in first)], may_have_titles=False
    )


def _sample(value: float | str | None) -> str:
    text = "NULL" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
    return text if len(text) <= _LONGEST_SAMPLE else f"{text[:_LONGEST_SAMPLE]}…"


def _declaration(name: str, table: Table) -> str:
    columns = (
        f"{quoted(title)} {each.type}{each.unit and f' /* {each.unit} */'}"
        for title, each in table.columns.items()
    )
    return f"{quoted(name)}({', '.join(columns)})"


def _notes(name: str, table: Table) -> list[tuple[str, str]]:
    doubts = [
        (title, f"The column {quoted(title)} {each.doubt}.")
        for title, each in table.columns.items()
        if each.doubt
    ]
    return [*(("", f"{quoted(name)}: {note}") for note in table.notes), *doubts]
