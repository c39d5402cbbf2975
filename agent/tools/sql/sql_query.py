"""`sql_query`: read-only questions to the user's SQLite file, and to their CSV and Excel files."""

import re
import sqlite3
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from agent.errors import SatchelError, ToolError
from agent.history.entries import Result
from agent.history.messages import Json, ToolSchema
from agent.history.sources import Source
from agent.processes.pool import run_in_child
from agent.reading.document import with_notes
from agent.reading.kinds import is_sheet
from agent.tools.base import Findings, Traits
from agent.tools.sql.database import MOST_ROWS, Rows, UnknownName, describe, query, quoted
from agent.tools.sql.loaded import Made
from agent.tools.sql.sheets import NOTHING, Chosen, SheetFiles

_DEADLINE_SECONDS = 10
_MOST_NAMED = 60
_PARAMETERS: Json = {"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]}
_OVER_SHEETS = (
    "A CSV file, attached or among the documents, is a table named after the file; "
    "a workbook has one for each sheet. Dates are ISO text."
)
_STATISTICS = "It also has median, stddev, corr(y, x) and slope(y, x)."


class SqlQuery:
    def __init__(self, path: Path | None = None, sheets: SheetFiles | None = None) -> None:
        """Blocks, to read the names of the database's tables and their columns."""
        self._path, self._sheets = path and path.expanduser().resolve(), sheets
        if not path or not self._path:
            advice = (
                "Use sql_query to count, filter or calculate over a CSV or Excel file, and cite the file."
            )
            self.traits = Traits(advice, "your sheets", is_safe_to_repeat=True, is_needed=self._has_sheets)
            description = f"Run one SQLite SELECT (up to {MOST_ROWS} rows). {_OVER_SHEETS} {_STATISTICS}"
        else:
            advice = "Query the user's database with sql_query."
            self.traits = Traits(advice, "your database", is_safe_to_repeat=True)
            description = (
                f"Run one SELECT on the user's SQLite database (up to {MOST_ROWS} rows). {_STATISTICS} "
                f"Tables:\n{_tables(self._path, path)}"
            )
        self.schema = ToolSchema("sql_query", description, _PARAMETERS)

    def _has_sheets(self, arriving: Sequence[Result]) -> bool:
        return bool(self._sheets and self._sheets.are_there(arriving))

    async def run(self, arguments: Json) -> Findings:
        sql = arguments["sql"]
        chosen = await self._sheets.choose(sql) if self._sheets else NOTHING
        work = partial(query, self._path, sql, chosen.loaded.database)
        try:
            rows = await run_in_child(work, seconds=_DEADLINE_SECONDS, reuse=False)
        except TimeoutError:
            raise ToolError(f"The query was stopped after {_DEADLINE_SECONDS} seconds.") from None
        except UnknownName as error:
            raise ToolError("\n".join([str(error), *_what_there_is(chosen)])) from None
        return _findings(sql, rows, chosen.loaded.tables)


def _findings(sql: str, rows: Rows, sheets: dict[str, Made]) -> Findings:
    """The files that it read are its sources, so that a figure is checked when its file is cited."""
    files, notes = [], []
    for name, made in sheets.items():
        columns = {column for table, column in rows.read if table == name}
        # SQLite reports no read of a table that only joins by USING.
        if not columns and not re.search(rf'\b(from|join)\s+["`[]?{re.escape(name)}(?!\w)', sql, re.I):
            continue
        if name in rows.in_database:
            notes.append(f"{quoted(name)} is the database's table. For the file, use {quoted(made.file)}.")
        else:
            files.append(made.file)
            notes += [note for column, note in made.notes if not column or column in columns]
    sources = tuple(Source(name, Path(name).name, is_queried=True) for name in dict.fromkeys(files))
    return Findings(with_notes(rows.text, dict.fromkeys(notes)), sources)


def _what_there_is(chosen: Chosen) -> list[str]:
    lines = [*chosen.loaded.failures, *(each.declaration for each in chosen.loaded.tables.values())]
    if names := chosen.others:
        more = f", and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
        lines.append(f"The sheets' tables are {', '.join(map(quoted, names[:_MOST_NAMED]))}{more}.")
    return lines


def _tables(path: Path, given: Path) -> str:
    if not path.is_file():
        raise SatchelError(f"There is no file at {given}.", "Give --sql the path of a SQLite database.")
    try:
        return describe(path)
    except (sqlite3.Error, OSError) as error:
        raise SatchelError(
            f"{given} cannot be read as a SQLite database: {error}.", _remedy(given)
        ) from error


def _remedy(path: Path) -> str:
    if is_sheet(path.name):
        return "Give this file to --attach, and the model can query it."
    if path.suffix.lower() == ".sql":
        return "This looks like a script of SQL statements. Load it first: sqlite3 NEW.db < FILE.sql"
    return "Give --sql a SQLite file that you can read and that no other program has locked."
