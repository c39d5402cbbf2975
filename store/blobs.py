"""The table of blobs."""

from collections.abc import Iterable

import aiosqlite

from agent.history.blobs import Blob
from agent.history.entries import Entry, Result
from agent.history.log import Log
from store.database import Database, StoreError


def blobs_in(entries: Iterable[Entry]) -> list[Blob]:
    return [blob for entry in entries if isinstance(entry, Result) for blob in entry.blobs]


async def use(
    connection: aiosqlite.Connection, blob: Blob, *, conversation: int | None, item: str | None = None
) -> None:
    if blob.unstored is not None:
        await connection.execute("INSERT OR IGNORE INTO blob VALUES (?, ?)", (blob.hash, blob.unstored))
    await connection.execute(
        "INSERT OR IGNORE INTO blob_use SELECT hash, ?, ? FROM blob WHERE hash = ?",
        (conversation, item, blob.hash),
    )


async def read(database: Database, blob: Blob) -> bytes:
    if blob.unstored is not None:
        return blob.unstored
    for (data,) in await database.rows("SELECT data FROM blob WHERE hash = ?", (blob.hash,)):
        return bytes(data)
    raise StoreError("A file or an image of this conversation is no longer stored.", "/drop its result.")


async def all_of(database: Database, log: Log) -> dict[str, bytes]:
    """By hash, its workers' too."""
    blobs = [blob for each in (log, *log.workers.values()) for blob in blobs_in(each.entries)]
    return {blob.hash: await read(database, blob) for blob in dict.fromkeys(blobs)}
