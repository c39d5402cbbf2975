"""The index of a --docs folder: a database of its own, in the cache, that follows the files."""

import asyncio
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import aiosqlite

from agent.errors import SatchelError, ToolError
from agent.paths import cache_folder
from agent.text.terms import query_terms
from agent.tools.reading.extract import extract
from store import fulltext
from store.database import Database
from store.documents.folder import File, printable, scan

_MIGRATIONS = Path(__file__).with_name("migrations")
_SPELL = 0.2  # seconds of reading between two commits, and so between two reports of progress


@dataclass(frozen=True, slots=True)
class Refreshed:
    indexed: int
    unchanged: int
    skipped: list[tuple[str, str]]  # a name, and the reason


class _Read(NamedTuple):
    name: str
    stamp: str
    problem: str | None
    title: str = ""
    text: str = ""
    batches: tuple[bytes, ...] = ()


class DocumentIndex:
    def __init__(self, folder: Path, database: Database) -> None:
        self.folder = folder
        self._database = database

    @classmethod
    async def open(cls, folder: Path) -> Self:
        resolved = Path(os.path.realpath(folder.expanduser()))
        if not resolved.is_dir():
            raise SatchelError(f"{printable(folder)} is not a folder.", "Give --docs a folder of documents.")
        name = hashlib.sha256(os.fsencode(resolved)).hexdigest()[:16]
        return cls(resolved, await Database.open(cache_folder() / "documents" / f"{name}.db", _MIGRATIONS))

    async def close(self) -> None:
        await self._database.close()

    async def refresh(self, progress: Callable[[int, int], None]) -> Refreshed:
        """`progress` gets how many of the changed files are done. If interrupted, what is done stays done."""
        listing = await asyncio.to_thread(scan, self.folder)
        stamps = dict(await self._database.rows("SELECT name, stamp FROM document"))
        if deleted := stamps.keys() - {file.name for file in listing.files}:
            async with self._database.transaction() as connection:
                for name in deleted:
                    await _forget(connection, name)

        changed = [file for file in listing.files if stamps.get(file.name) != file.stamp]
        waiting, done, indexed = iter(changed), 0, 0
        progress(done, len(changed))
        while documents := await asyncio.to_thread(_read_for_a_spell, waiting):
            async with self._database.transaction() as connection:
                for document in documents:
                    await _store(connection, document)
            done += len(documents)
            indexed += sum(document.problem is None for document in documents)
            progress(done, len(changed))

        failed = await self._database.rows("SELECT name, problem FROM document WHERE problem IS NOT NULL")
        return Refreshed(
            indexed, len(listing.files) - indexed - len(failed), sorted(listing.skipped + failed)
        )

    async def names(self) -> list[str]:
        rows = await self._database.rows("SELECT name FROM document WHERE problem IS NULL ORDER BY name")
        return [name for (name,) in rows]

    async def read(self, name: str) -> tuple[str, str]:
        for title, text in await self._database.rows(
            "SELECT title, text FROM document WHERE name = ?", (name,)
        ):
            return title, text
        raise ToolError(f"{name} is no longer in the folder.")

    async def search(self, query: str, name: str | None, most: int) -> list[tuple[str, int]]:
        among = "owner = (SELECT key FROM document WHERE name = ?)" if name else "TRUE"
        return await self._database.rows(
            f"SELECT name, start FROM ({fulltext.ranked(among)}) JOIN document ON key = owner ORDER BY score",
            (fulltext.any_of(query_terms(query)), *([name] if name else []), most),
        )


def _read_for_a_spell(waiting: Iterator[File]) -> list[_Read]:
    documents, deadline = [], time.monotonic() + _SPELL
    for file in waiting:
        documents.append(_read(file))
        if time.monotonic() > deadline:
            break
    return documents


def _read(file: File) -> _Read:
    try:
        document = extract(file.path.read_bytes(), name=file.name)
    except OSError as error:
        return _Read(file.name, "", error.strerror or "It cannot be read.")  # no stamp: try again next time
    except ToolError as error:
        return _Read(file.name, file.stamp, str(error))
    batches = fulltext.analyse(document.text, label=f"{file.name} {document.title}")
    return _Read(file.name, file.stamp, None, document.title, document.text, tuple(batches))


async def _store(connection: aiosqlite.Connection, document: _Read) -> None:
    await _forget(connection, document.name)
    cursor = await connection.execute(
        "INSERT INTO document (name, stamp, problem, title, text) VALUES (?, ?, ?, ?, ?)",
        (document.name, document.stamp, document.problem, document.title, document.text),
    )
    for packed in document.batches:
        await fulltext.add(connection, cursor.lastrowid or 0, 0, packed)


async def _forget(connection: aiosqlite.Connection, name: str) -> None:
    for (key,) in await connection.execute_fetchall("SELECT key FROM document WHERE name = ?", (name,)):
        await fulltext.remove(connection, key)
        await connection.execute("DELETE FROM document WHERE key = ?", (key,))
