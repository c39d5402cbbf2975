"""Reads the user's tables. SQLite itself, not a look at the statement, refuses whatever would write."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from agent.errors import ToolError
from agent.tools.sql.aggregates import add_statistics

MOST_ROWS = 200
_LONGEST_CELL = 2_000
_LONGEST_RESULT = 60_000
_LONGEST_SCHEMA = 4_000
_HEAP_BYTES = 256_000_000
_DESCRIBING_PRAGMAS = {
    *("table_info", "table_xinfo", "table_list", "foreign_key_list"),
    *("index_list", "index_info", "index_xinfo"),
    "data_version",  # full-text tables ask for it
}
_SAMPLE_ROWS = 20
_FIGURE = re.compile(r"[-+$€£ ]*\d[\d.,/:% -]*")
_INDEX_PARTS = ("data", "idx", "content", "docsize", "config")
_REFUSALS = ("not authorized", "authorization denied", "readonly database")
_READ_ONLY = "The database is read-only: use SELECT."
_QUOTED = re.compile(r"""'[^']*'|(?:=|<>|\blike)\s*"[^"]*"|"((?:[^"`]|"")+)\"""", re.I)


class Rows(NamedTuple):
    text: str
    read: set[tuple[str, str]]  # tables, in lower case, and their columns
    in_database: set[str]  # its tables, which hide any sheet's of the same name


class UnknownName(ToolError):
    """Of a table or a column."""


def describe(path: Path) -> str:
    """One line a table. Past the size limit, the remaining tables are only named, and then only counted."""
    with closing(_connect(path, immutable=_is_idle_wal(path))) as connection:
        listing = (
            "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        )
        names = [name for (name,) in connection.execute(listing).fetchall()]
        names = [name for name in names if not _is_index_storage(name, names)]
        lines: list[str] = []
        room = _LONGEST_SCHEMA
        for name in names:
            line = _table_line(connection, name)
            if len(line) > room - _LONGEST_SCHEMA // 4:
                line = quoted(name)
            if len(line) >= room:
                lines.append(f"and {len(names) - len(lines)} more, listed in sqlite_master")
                break
            lines.append(line)
            room -= len(line) + 1
    return "\n".join(lines) or "(none)"


def query(path: Path | None, sql: str, sheets: bytes = b"") -> Rows:
    """Call this in a process of its own: SQLite's memory limit holds for the whole process, for good."""

    read: set[tuple[str, str]] = set()

    def watch(action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ:
            read.add(((first or "").lower(), second or ""))
        return _authorize(action, first, second)

    def attempt(immutable: bool) -> Rows:
        with closing(_connect(path, immutable, _HEAP_BYTES + 2 * len(sheets), sheets)) as connection:
            own = connection.execute("SELECT name FROM main.sqlite_master").fetchall() if path else []
            connection.set_authorizer(watch)
            text = _tabulated(connection.execute(_strictly_quoted(sql) if sheets else sql))
            return Rows(text, read, {name.lower() for (name,) in own})

    try:
        return _without_new_files(path, attempt) if path else attempt(False)
    except MemoryError:
        raise ToolError(f"The query needs more than {_HEAP_BYTES // 1_000_000} MB of memory.") from None
    except (sqlite3.Error, OSError, ValueError) as error:
        if str(error).startswith(("no such table", "no such column")):
            raise UnknownName(f"The query failed: {error}") from None
        if "user-defined aggregate" in str(error):
            raise ToolError("The query failed: a statistic was asked of text that is no number.") from None
        is_refusal = any(words in str(error) for words in _REFUSALS)
        raise ToolError(_READ_ONLY if is_refusal else f"The query failed: {error}") from None


def _strictly_quoted(sql: str) -> str:
    """SQLite takes a misspelled "column" for a string, whose average is 0. In backticks it is an error."""
    return _QUOTED.sub(lambda found: f"`{found[1]}`".replace('""', '"') if found[1] else found[0], sql)


def _without_new_files(path: Path, attempt: Callable[[bool], Rows]) -> Rows:
    """Even a reader leaves -wal and -shm files beside a WAL database, unless it opens it as immutable.

    That takes no locks, so its outcome counts only if nothing wrote to the file meanwhile.
    """
    modified = path.stat().st_mtime_ns

    def is_untouched() -> bool:
        return _is_idle_wal(path) and path.stat().st_mtime_ns == modified

    if is_untouched():
        try:
            result = attempt(True)
            if is_untouched():
                return result
        except sqlite3.DatabaseError:
            if is_untouched():
                raise
    return attempt(False)


def _is_idle_wal(path: Path) -> bool:
    if Path(f"{path}-wal").exists():
        return False
    with path.open("rb") as file:
        return file.read(20)[18:] == b"\2\2"  # the header's write and read versions


def _connect(
    path: Path | None, immutable: bool, heap_bytes: int = 0, sheets: bytes = b""
) -> sqlite3.Connection:
    address = f"{path.as_uri()}?mode=ro&immutable={immutable:d}" if path else ":memory:"
    connection = sqlite3.connect(address, uri=True, isolation_level=None)
    if sheets and path:
        connection.execute("ATTACH ':memory:' AS sheets")
    if sheets:
        connection.deserialize(sheets, name="sheets" if path else "main")
    add_statistics(connection)
    connection.text_factory = lambda data: data.decode(errors="replace")
    if heap_bytes:
        connection.execute(f"PRAGMA hard_heap_limit = {heap_bytes}")
    connection.execute("PRAGMA temp_store = MEMORY")  # or a large sort spills into a file
    connection.execute("PRAGMA query_only = ON")  # covers sheets and temporary tables, which mode=ro does not
    connection.set_authorizer(_authorize)
    return connection


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    """Row changes are left for mode=ro to refuse, since virtual tables prepare some just to be read."""
    match action:
        case sqlite3.SQLITE_PRAGMA:
            is_allowed = (first or "").lower() in _DESCRIBING_PRAGMAS
        case sqlite3.SQLITE_FUNCTION:
            is_allowed = second not in ("load_extension", "fts3_tokenizer")
        case sqlite3.SQLITE_SELECT | sqlite3.SQLITE_READ | sqlite3.SQLITE_RECURSIVE:
            is_allowed = True
        case _:
            is_allowed = action in (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def _is_index_storage(name: str, names: list[str]) -> bool:
    """A full-text table keeps its index in tables named after it, which tell the model nothing."""
    owner, _, part = name.rpartition("_")
    return part in _INDEX_PARTS and {owner, f"{owner}_idx", f"{owner}_config"} <= set(names)


def _table_line(connection: sqlite3.Connection, name: str) -> str:
    try:
        columns = connection.execute(
            "SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden != 1", (name,)
        )
        keys = connection.execute('SELECT "from", "table" FROM pragma_foreign_key_list(?)', (name,))
        links = {column: f" REFERENCES {quoted(table)}" for column, table in keys}
        parts = [
            f"{quoted(column)} {kind}".strip()
            + links.get(column, "")
            + _remark(connection, name, column, kind)
            for column, kind in columns.fetchall()
        ]
    except sqlite3.OperationalError:  # a broken view, or a virtual table whose extension is absent
        return quoted(name)
    return f"{quoted(name)}({', '.join(parts)})"


def _remark(connection: sqlite3.Connection, table: str, column: str, kind: str) -> str:
    """An imported CSV file has its numbers and dates as text, and then max() takes 9 for more than 10."""
    is_stored = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()[
        0
    ]
    if not is_stored or kind.upper() == "BLOB":  # a view may take any time to give its first row
        return ""
    first = f"SELECT {quoted(column)} AS value FROM {quoted(table)} LIMIT {_SAMPLE_ROWS}"
    texts = f"SELECT substr(value, 1, 30) FROM ({first}) WHERE typeof(value) = 'text' AND value != ''"
    values = [value for (value,) in connection.execute(texts)]
    figures = [value for value in values if _FIGURE.fullmatch(value)]
    return f" /* text, such as '{max(figures, key=len)}' */" if len(figures) > len(values) / 2 else ""


def quoted(name: str) -> str:
    return name if _needs_no_quotes(name) else in_quotes(name)


def in_quotes(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", "") + '"'


@cache
def _needs_no_quotes(name: str) -> bool:
    """A spreadsheet's headers, such as Order and Group, are often keywords. SQLite knows which."""
    if not name.isidentifier():
        return False
    with closing(sqlite3.connect(":memory:")) as scratch:
        try:
            return bool(scratch.execute(f"SELECT {name} FROM (SELECT 7 AS [{name}])").fetchone() == (7,))
        except sqlite3.OperationalError:
            return False


def _tabulated(cursor: sqlite3.Cursor) -> str:
    if cursor.description is None:
        raise ToolError("That is not a query: use SELECT.")
    lines = [_row(tuple(column[0] for column in cursor.description)), "|---" * len(cursor.description) + "|"]
    room = _LONGEST_RESULT
    shown = 0
    for row in cursor:
        if shown == MOST_ROWS or room <= 0:
            return (
                "\n".join(lines)
                + f"\n\nOnly the first {shown} rows are shown. Filter, aggregate or use OFFSET."
            )
        lines.append(_row(row)[:_LONGEST_RESULT])
        room -= len(lines[-1])
        shown += 1
    return "\n".join(lines) + f"\n\n{shown} {'row' if shown == 1 else 'rows'}."


def _row(values: tuple[object, ...]) -> str:
    return f"| {' | '.join(map(_cell, values))} |"


def _cell(value: object) -> str:
    if isinstance(value, bytes):
        return f"({len(value):,}-byte blob)"
    if isinstance(value, float):
        value = float(f"{value:.15g}")  # as SQLite's shell prints it, without binary noise
    text = "NULL" if value is None else str(value)
    if len(text) > _LONGEST_CELL:
        text = f"{text[:_LONGEST_CELL]}… (cut from {len(text):,} characters; substr() reads on)"
    return "\\n".join(text.splitlines()).replace("|", "\\|").replace("\0", "")
