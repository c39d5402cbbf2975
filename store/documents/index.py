"""The one index of all documents. It is a cache, which can be made again from the files and the library."""

import asyncio
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import aiosqlite
import msgspec

from agent.errors import ToolError
from agent.history.sources import Source
from agent.paths import cache_folder
from agent.retrieval.analysis import Analysed, parts_of
from store.database import Database

_MIGRATIONS = Path(__file__).with_name("index_migrations")
_PART_BITS = 12
_OPENING_WEIGHT = 2.0


class Content(NamedTuple):
    key: int
    reader: int
    problem: str
    source: Source
    digest: str


class Sighting(NamedTuple):
    """An item as it was just seen."""

    root: str
    item: str
    stamp: str
    content: str
    read: Analysed | str | None = None  # or why it cannot be; neither if that content is known
    reader: int = 0


class Index:
    def __init__(self, database: Database) -> None:
        self._database = database

    @classmethod
    async def open(cls) -> Self:
        return cls(await Database.open(cache_folder() / "documents" / "index.db", _MIGRATIONS))

    async def close(self) -> None:
        await self._database.close()

    async def places(self, root: str) -> dict[str, tuple[str, Content]]:
        """By item: its stamp when it was read, and what it held."""
        rows = await self._database.rows(
            "SELECT item, stamp, key, reader, problem, source, digest FROM place"
            " JOIN content ON content = name WHERE root = ?",
            (root,),
        )
        decode = msgspec.json.Decoder(Source).decode
        return {
            item: (stamp, Content(key, reader, problem, decode(source), digest))
            for item, stamp, key, reader, problem, source, digest in rows
        }

    async def has(self, content: str, reader: int) -> bool:
        return bool(
            await self._database.rows(
                "SELECT 1 FROM content WHERE name = ? AND reader >= ?", (content, reader)
            )
        )

    async def store(self, sightings: Sequence[Sighting]) -> None:
        async with self._database.transaction() as connection:
            for each in sightings:
                if each.read is not None:
                    await _store(connection, each.content, each.reader, each.read)
            await connection.executemany(
                "INSERT OR REPLACE INTO place VALUES (?, ?, ?, ?)", (each[:4] for each in sightings)
            )

    async def forget(self, root: str, items: Collection[str] | None = None) -> None:
        """Those items of a root, or all. Their text stays until the next `sweep`, in case they only moved."""
        async with self._database.transaction() as connection:
            if items is None:
                await connection.execute("DELETE FROM place WHERE root = ?", (root,))
            await connection.executemany(
                "DELETE FROM place WHERE root = ? AND item = ?", ((root, each) for each in items or ())
            )

    async def forget_contents(self, keys: Collection[int]) -> None:
        """Wherever they were seen."""
        await self._database.rows(
            "DELETE FROM place WHERE content IN"
            " (SELECT name FROM content WHERE key IN (SELECT value FROM json_each(?)))",
            (msgspec.json.encode(list(keys)).decode(),),
        )

    async def extent(self) -> object:
        """It changes when any Satchel adds to the index, or takes from it."""
        return await self._database.rows("SELECT count(*), (SELECT max(key) FROM content) FROM place")

    async def sweep(self) -> list[str]:
        """Removes every trace of the texts that lie nowhere any more, and returns their digests."""
        unplaced = "SELECT key, digest FROM content WHERE name NOT IN (SELECT content FROM place)"
        if not await self._database.rows(unplaced):
            return []
        async with self._database.transaction() as connection:
            gone = list(await connection.execute_fetchall(unplaced))
            for key, _ in gone:
                await _remove(connection, key)
            # Until its segments are merged, FTS5 keeps the deleted words in the file.
            await connection.execute("INSERT INTO part (part) VALUES ('optimize')")
            still_used = {each for (each,) in await connection.execute_fetchall("SELECT digest FROM content")}
        await self._database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        return [digest for _, digest in gone if digest and digest not in still_used]

    async def text(self, key: int) -> str:
        for (packed,) in await self._database.rows("SELECT packed FROM text WHERE key = ?", (key,)):
            return zlib.decompress(packed).decode()
        raise ToolError("That document has just been changed or removed. Search again.")

    async def matching(self, query: str, *, is_ranked: bool = True) -> list[tuple[int, int, float]]:
        """The key, the part and the score of all that an FTS5 query matches. A higher score is better."""
        score = f"-bm25(part, {_OPENING_WEIGHT}, 1)" if is_ranked else "0"
        return await self._database.rows(
            f"SELECT rowid >> {_PART_BITS}, rowid & {2**_PART_BITS - 1}, {score} AS score FROM part"
            " WHERE part MATCH ? ORDER BY score DESC",
            (query,),
        )

    async def gists(self) -> dict[int, bytes]:
        return dict(await self._database.rows("SELECT key, gist FROM content WHERE gist IS NOT NULL"))

    async def set_gist(self, key: int, vector: bytes) -> None:
        await self._database.rows("UPDATE content SET gist = ? WHERE key = ?", (vector, key))


async def _store(connection: aiosqlite.Connection, name: str, reader: int, read: Analysed | str) -> None:
    for key, known in await connection.execute_fetchall(
        "SELECT key, reader FROM content WHERE name = ?", (name,)
    ):
        if known >= reader:  # another Satchel, or a copy of the file, was quicker
            return
        await _remove(connection, key)
    problem, source, digest = (
        (read, Source(""), "") if isinstance(read, str) else ("", read.source, read.digest)
    )
    row = name, reader, problem, msgspec.json.encode(source).decode(), digest
    key = (
        await connection.execute("INSERT INTO content VALUES (NULL, ?, ?, ?, ?, ?, NULL)", row)
    ).lastrowid or 0
    if not isinstance(read, str):
        await connection.execute("INSERT INTO text VALUES (?, ?)", (key, read.packed))
        await connection.executemany(
            "INSERT INTO part (rowid, opening, body) VALUES (?, ?, ?)", _rows(key, read.parts)
        )


async def _remove(connection: aiosqlite.Connection, key: int) -> None:
    for (packed,) in await connection.execute_fetchall("SELECT packed FROM text WHERE key = ?", (key,)):
        parts = await asyncio.to_thread(parts_of, zlib.decompress(packed).decode())
        await connection.executemany(
            "INSERT INTO part (part, rowid, opening, body) VALUES ('delete', ?, ?, ?)", _rows(key, parts)
        )
    await connection.execute("DELETE FROM content WHERE key = ?", (key,))


def _rows(key: int, parts: list[tuple[str, str]]) -> list[tuple[int, str, str]]:
    return [(key << _PART_BITS | number, *part) for number, part in enumerate(parts)]
