"""`sql_query`: read-only questions to the user's SQLite file."""

import sqlite3
from functools import partial
from pathlib import Path

from agent.errors import SatchelError, ToolError
from agent.history.messages import Json, ToolSchema
from agent.processes.pool import run_in_child
from agent.reading.kinds import Kind, announced
from agent.tools.base import Findings, Traits
from agent.tools.sql.database import MOST_ROWS, describe, query

_DEADLINE_SECONDS = 10


class SqlQuery:
    traits = Traits("Query the user's database with sql_query.", "your database", is_safe_to_repeat=True)

    def __init__(self, path: Path) -> None:
        """Blocks, to read the names of the tables and their columns."""
        self._path = path.expanduser().resolve()
        if not self._path.is_file():
            raise SatchelError(f"There is no file at {path}.", "Give --sql the path of a SQLite database.")
        try:
            tables = describe(self._path)
        except (sqlite3.Error, OSError) as error:
            raise SatchelError(
                f"{path} cannot be read as a SQLite database: {error}.", _remedy(path)
            ) from error
        self.schema = ToolSchema(
            "sql_query",
            f"Run one SELECT on the user's SQLite database (up to {MOST_ROWS} rows). Tables:\n{tables}",
            {"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]},
        )

    async def run(self, arguments: Json) -> Findings:
        work = partial(query, self._path, arguments["sql"])
        try:
            return Findings(await run_in_child(work, seconds=_DEADLINE_SECONDS, reuse=False))
        except TimeoutError:
            raise ToolError(f"The query was stopped after {_DEADLINE_SECONDS} seconds.") from None


def _remedy(path: Path) -> str:
    if (kind := announced(name=path.name)) in (Kind.CSV, Kind.EXCEL):
        return f"Give this {kind} file to --attach, or import it into a SQLite database first."
    if path.suffix.lower() == ".sql":
        return "This looks like a script of SQL statements. Load it first: sqlite3 NEW.db < FILE.sql"
    return "Give --sql a SQLite file that you can read and that no other program has locked."
