"""The index of a --docs folder: a database of its own, in the cache, that follows the files."""

import asyncio
import hashlib
import json
import os
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple, Self

import aiosqlite

from agent.embedding.vectors import digest
from agent.errors import SatchelError, ToolError
from agent.history.sources import Source
from agent.paths import cache_folder
from agent.reading.document import Document
from agent.reading.reader import read_document
from agent.text.terms import query_terms
from store import fulltext
from store.database import Database
from store.documents.folder import File, Listing, printable, scan
from store.upgrade import upgraded_source

_MIGRATIONS = Path(__file__).with_name("migrations")
_SPELL = 0.2  # seconds of reading between two commits, and so between two reports of progress


@dataclass(frozen=True, slots=True)
class Refreshed:
    indexed: int
    unchanged: int
    skipped: list[tuple[str, str]]  # a name, and the reason


class _Row(NamedTuple):
    name: str
    stamp: str
    problem: str | None
    title: str = ""
    text: str = ""
    about: str = "{}"
    digest: str = ""


class FolderIndex:
    def __init__(self, folder: Path, database: Database) -> None:
        self.folder = folder
        self.listing: Listing | None = None  # as of the last `survey`
        self.waiting: list[File] = []  # those of its files that are new or changed, last first
        self._database = database

    @classmethod
    async def open(cls, folder: Path) -> Self:
        resolved = Path(os.path.realpath(folder.expanduser()))
        if not resolved.is_dir():
            raise SatchelError(f"{printable(folder)} is not a folder.", "Give --docs a folder of documents.")
        name = hashlib.sha256(os.fsencode(resolved)).hexdigest()[:16]
        return cls(resolved, await Database.open(cache_folder() / "documents" / f"{name}.db", _MIGRATIONS))

    @property
    def id(self) -> str:
        return self._database.path.stem

    async def close(self) -> None:
        await self._database.close()

    async def survey(self) -> None:
        """Forgets the files that are gone, and finds those that must be read."""
        listing = await asyncio.to_thread(scan, self.folder)
        stamps = dict(await self._database.rows("SELECT name, stamp FROM document"))
        if deleted := stamps.keys() - {file.name for file in listing.files}:
            async with self._database.transaction() as connection:
                for name in deleted:
                    await _forget(connection, name)
        self.listing = listing
        self.waiting = [file for file in reversed(listing.files) if stamps.get(file.name) != file.stamp]

    async def catch_up(self, on_commit: Callable[[], None]) -> Refreshed:
        """Reads what `survey` found. If interrupted, what is done stays done."""
        assert self.listing
        indexed = 0
        while self.waiting:
            read, deadline = [], time.monotonic() + _SPELL
            for file in reversed(self.waiting):
                read.append(await _read(file))
                if time.monotonic() > deadline:
                    break
            async with self._database.transaction() as connection:
                for row, batches in read:
                    await _store(connection, row, batches)
            del self.waiting[-len(read) :]
            indexed += sum(row.problem is None for row, _ in read)
            on_commit()
        failed = await self._database.rows("SELECT name, problem FROM document WHERE problem IS NOT NULL")
        unchanged = len(self.listing.files) - indexed - len(failed)
        return Refreshed(indexed, unchanged, sorted(self.listing.skipped + failed))

    async def catalogue(self) -> list[Source]:
        rows = await self._database.rows(
            "SELECT name, title, about FROM document WHERE problem IS NULL ORDER BY name"
        )
        return [
            upgraded_source(json.loads(about) | {"url": name, "title": title}) for name, title, about in rows
        ]

    async def digests(self) -> dict[str, str]:
        return dict(await self._database.rows("SELECT name, digest FROM document WHERE digest != ''"))

    async def read(self, name: str) -> str:
        for (text,) in await self._database.rows("SELECT text FROM document WHERE name = ?", (name,)):
            return str(text)
        raise ToolError(f"{name} is no longer in the folder.")

    async def search(self, query: str, most: int) -> list[tuple[float, str, int]]:
        """The score, name and start of the best passages. A lower score is better."""
        return await self._database.rows(
            f"SELECT score, name, start FROM ({fulltext.ranked('TRUE')}) JOIN document ON key = owner",
            (fulltext.any_of(query_terms(query)), most),
        )


async def _read(file: File) -> tuple[_Row, list[bytes]]:
    try:
        document = await read_document(await asyncio.to_thread(file.path.read_bytes), name=file.name)
    except OSError as error:  # with no stamp, it is tried again next time
        return _Row(file.name, "", error.strerror or "It cannot be read."), []
    except ToolError as error:
        return _Row(file.name, file.stamp, str(error)), []
    return await asyncio.to_thread(_analysed, file, document)


def _analysed(file: File, document: Document) -> tuple[_Row, list[bytes]]:
    stored = json.dumps(asdict(document.source(file.name)))
    row = _Row(file.name, file.stamp, None, document.title, document.text, stored, digest(document.text))
    return row, fulltext.analyse(document.text, label=f"{file.name} {document.title}")


async def _store(connection: aiosqlite.Connection, row: _Row, batches: list[bytes]) -> None:
    await _forget(connection, row.name)
    cursor = await connection.execute(
        f"INSERT INTO document ({', '.join(row._fields)}) VALUES ({', '.join('?' * len(row))})", row
    )
    for packed in batches:
        await fulltext.add(connection, cursor.lastrowid or 0, 0, packed)


async def _forget(connection: aiosqlite.Connection, name: str) -> None:
    for (key,) in await connection.execute_fetchall("SELECT key FROM document WHERE name = ?", (name,)):
        await fulltext.remove(connection, key)
        await connection.execute("DELETE FROM document WHERE key = ?", (key,))
