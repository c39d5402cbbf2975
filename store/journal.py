"""Appends one conversation's entries to the database."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from contextlib import ExitStack

import aiosqlite

from agent.accounting.calibration import Calibration
from agent.accounting.ledger import total
from agent.history.blobs import Blob
from agent.history.checks import TurnEnd
from agent.history.entries import Entry, Question, Reply, RequestRecord, Withdrawal
from agent.text.unicode import mended
from store import blobs, passages
from store.codec import VERSION, encode
from store.database import Database
from store.lock import acquire_lock
from store.preferences import Preferences

TITLE_LENGTH = 80


class StoredJournal:
    """A new conversation is stored with its first question, so that launching leaves nothing behind."""

    def __init__(self, database: Database, title: str = "", created: float | None = None) -> None:
        self.id = secrets.token_hex(4)
        self.key: int | None = None
        self.title = title
        self.created = created or time.time()
        self.lead: StoredJournal | None = None  # of a worker, whose title is its name
        self._database = database
        self._waiting: list[Entry] = []
        self._locks = ExitStack()

    @property
    def is_stored(self) -> bool:
        return self.key is not None

    def acquire_lock(self) -> None:
        self._locks.callback(acquire_lock(self._database, self.id).release)

    def close(self) -> None:
        self._locks.close()

    async def append(self, position: int, entries: Sequence[Entry]) -> None:
        question = next((entry for entry in entries if isinstance(entry, Question)), None)
        if self.key is None and question is None:
            self._waiting += entries
            return
        position, entries = position - len(self._waiting), [*self._waiting, *entries]
        title = self.title or as_title(question.text if question else "")

        def prepare() -> tuple[list[tuple[int, str, str]], list[passages.Prepared]]:
            numbered = list(enumerate(entries, position))
            rows = [(at, *encode(entry)) for at, entry in numbered]
            return rows, [part for at, entry in numbered for part in passages.prepare(at, entry)]

        rows, index = await asyncio.to_thread(prepare)
        is_committing = False
        try:
            async with self._database.transaction() as connection:
                key = self.key or await self._create(connection, title)
                await connection.executemany(f"INSERT INTO entry VALUES ({key:d}, ?, ?, ?, {VERSION})", rows)
                await passages.insert(connection, key, index)
                await _update_totals(connection, key, entries)
                for blob in blobs.blobs_in(entries):
                    await blobs.use(connection, blob, conversation=key)
                if any(isinstance(entry, Reply | TurnEnd) for entry in entries):
                    await connection.execute("DELETE FROM partial WHERE conversation = ?", (key,))
                is_committing = True
        except asyncio.CancelledError:
            if not is_committing:
                raise
            if task := asyncio.current_task():
                task.cancel()  # the commit went through, so the stop falls on the caller's next wait
        self.key, self.title, self._waiting = key, title, []
        for blob in blobs.blobs_in(entries):
            blob.unstored = None

    async def read_blob(self, blob: Blob) -> bytes:
        return await blobs.read(self._database, blob)

    async def save_partial(self, text: str) -> None:
        await self._database.rows("INSERT OR REPLACE INTO partial VALUES (?, ?)", (self.key, text))

    async def save_calibration(self, model: str, calibration: Calibration) -> None:
        await Preferences(self._database).set_calibration(model, calibration)

    async def _create(self, connection: aiosqlite.Connection, title: str) -> int:
        self.close()  # an earlier attempt may have failed after claiming
        await asyncio.to_thread(self.acquire_lock)
        [(key,)] = await connection.execute_fetchall(
            "INSERT INTO conversation (id, title, created, updated, lead) VALUES (?, ?, ?, ?, ?)"
            " RETURNING key",
            (self.id, title, self.created, self.created, self.lead and self.lead.key),
        )
        return int(key)


def as_title(text: str) -> str:
    line = " ".join(mended(text.strip()[: TITLE_LENGTH * 4]).split())
    return line if len(line) <= TITLE_LENGTH else line[: TITLE_LENGTH - 1] + "…"


async def _update_totals(connection: aiosqlite.Connection, key: int, entries: Sequence[Entry]) -> None:
    turns = sum(isinstance(entry, Question) - isinstance(entry, Withdrawal) for entry in entries)
    cost = total(entry.cost for entry in entries if isinstance(entry, RequestRecord))
    await connection.execute(
        "UPDATE conversation SET updated = ?1, turns = turns + ?2 * (key = ?4), cost = cost + ?3"
        " WHERE key IN (?4, (SELECT lead FROM conversation WHERE key = ?4))",  # a lead pays for its workers
        (time.time(), turns, cost, key),
    )
