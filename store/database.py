"""Opens a SQLite file safely: private, in WAL mode, migrated, and with its failures explained."""

import asyncio
import re
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import aiosqlite

from agent.errors import SatchelError
from agent.paths import data_folder

MIGRATIONS = Path(__file__).with_name("migrations")
LOCK_PATIENCE = 120.0  # seconds
_LOCK_POLL = 0.5
_PRAGMAS = ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON")


class StoreError(SatchelError):
    pass


class Database:
    def __init__(self, path: Path, connection: aiosqlite.Connection, on_wait: Callable[[str], None]) -> None:
        self.path = path
        self.on_wait = on_wait
        self._connection = connection
        self._in_use = asyncio.Lock()
        self._hurries = 0

    @classmethod
    async def open(
        cls, path: Path, migrations: Path = MIGRATIONS, on_wait: Callable[[str], None] = lambda message: None
    ) -> Self:
        """`migrations` holds numbered SQL files; `on_wait` is told when another program holds the lock."""
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)  # SQLite gives the WAL files the same mode
            connection = await aiosqlite.connect(path, timeout=_LOCK_POLL, isolation_level=None)
        except (OSError, sqlite3.Error) as error:
            raise StoreError(
                f"Cannot open {path}: {error}.",
                "Check its permissions, or set SATCHEL_HOME to another folder.",
            ) from error
        database = cls(path, connection, on_wait)
        try:
            await database._migrate(sorted(migrations.glob("*.sql")))
        except BaseException:
            await connection.close()
            raise
        return database

    async def close(self) -> None:
        await self._connection.close()

    @contextmanager
    def impatiently(self) -> Iterator[None]:
        """Within the block, another program's lock is an error at once: stopping must not wait for it."""
        self._hurries += 1
        try:
            yield
        finally:
            self._hurries -= 1

    async def rows(self, sql: str, parameters: Iterable[Any] = ()) -> list[Any]:
        async with self._exclusively():
            return await self._patiently(sql, tuple(parameters))

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[aiosqlite.Connection]:
        """All of the block's writes are stored, or none. Within it, read through the connection too."""
        async with self._exclusively():
            try:
                await self._patiently("BEGIN IMMEDIATE")
                yield self._connection
                await self._connection.commit()
            except BaseException:
                await self._connection.rollback()
                raise

    @asynccontextmanager
    async def _exclusively(self) -> AsyncIterator[None]:
        async with self._in_use:
            try:
                yield
            except sqlite3.Error as error:
                raise self._explain(error) from error

    async def _patiently(self, sql: str, parameters: tuple[Any, ...] = ()) -> list[Any]:
        """Waits out a lock in short spells, so that the wait can be announced and cancelled."""
        deadline, told = time.monotonic() + LOCK_PATIENCE, False
        while True:
            try:
                return list(await self._connection.execute_fetchall(sql, parameters))
            except sqlite3.Error as error:
                if _code(error) != sqlite3.SQLITE_BUSY or self._hurries or time.monotonic() > deadline:
                    raise
            if not told:
                told = True
                self.on_wait(f"Waiting for another program to unlock {self.path.name}.")
            await asyncio.sleep(0.05)

    async def _migrate(self, scripts: list[Path]) -> None:
        # Reading comes first, so that a file which is not ours, or is newer, is never written to.
        rows = await self.rows("SELECT user_version, name FROM pragma_user_version LEFT JOIN sqlite_master")
        version, names = rows[0][0], {name for _, name in rows if name}
        first_tables = re.findall(r"CREATE TABLE (\w+)", scripts[0].read_text(encoding="utf-8"))
        if version > len(scripts):
            raise StoreError(
                f"{self.path} is from a newer Satchel (format {version}; this one reads {len(scripts)}).",
                "Upgrade Satchel, or set SATCHEL_HOME to another folder. The file was left as it is.",
            )
        is_ours = version > 0 and names.issuperset(first_tables)
        if (version or names) and not is_ours:
            raise StoreError(
                f"{self.path} belongs to another program.",
                "Move it, or set SATCHEL_HOME to another folder. The file was left as it is.",
            )
        for suffix in ("", "-wal", "-shm"):  # a copy restored from a backup may be readable by anyone
            with suppress(OSError):
                Path(f"{self.path}{suffix}").chmod(0o600)
        for pragma in _PRAGMAS:
            await self.rows(f"PRAGMA {pragma}")
        if version == len(scripts):
            return
        async with self.transaction() as connection:
            # Read again under the lock: another instance may have migrated meanwhile.
            [(version,)] = await connection.execute_fetchall("PRAGMA user_version")
            for script in scripts[version:]:
                for statement in _statements(script):
                    await connection.execute(statement)
            await connection.execute(f"PRAGMA user_version = {len(scripts)}")

    def _explain(self, error: sqlite3.Error) -> StoreError:
        match _code(error):
            case sqlite3.SQLITE_BUSY:
                return StoreError(
                    f"{self.path} stayed locked.", "Close the program that holds it, and try again."
                )
            case sqlite3.SQLITE_FULL:
                return StoreError(
                    f"The disk that holds {self.path} is full.", "Free some space, and try again."
                )
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return StoreError(
                    f"{self.path} is damaged, or is not a database ({error}).",
                    "It was left as it is. Restore a backup, or move it aside to start afresh.",
                )
        return StoreError(f"Cannot use {self.path}: {error}.", "Check the disk's free space and permissions.")


@asynccontextmanager
async def open_database(
    on_wait: Callable[[str], None], folder: Path | None = None
) -> AsyncIterator[Database]:
    database = await Database.open((folder or data_folder()) / "satchel.db", on_wait=on_wait)
    try:
        await database.rows("PRAGMA cache_size = -500")  # kilobytes; a log is read once, and then held
        yield database
    finally:
        await database.close()


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _statements(script: Path) -> Iterator[str]:
    """One at a time, because `executescript` would commit the transaction that makes a migration atomic."""
    statement = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
