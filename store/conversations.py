"""The stored conversations: finding, reading, copying, renaming and deleting them."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from agent.embedding.vectors import forget_results
from agent.history.entries import Entry
from agent.history.forking import forked
from agent.history.log import Log
from store import passages
from store.database import Database, StoreError
from store.journal import StoredJournal, as_title
from store.lock import acquire_lock
from store.upgrade import read_entry

_LISTINGS = "SELECT key, id, title, created, updated, turns, cost FROM conversation"
_PAGE_CHARACTERS = 250_000  # read at once, roughly, so that a large log is never in memory twice


@dataclass(frozen=True, slots=True)
class Listing:
    key: int
    id: str
    title: str
    created: float
    updated: float
    turns: int
    cost: float | None


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def search(self, text: str = "") -> list[Listing]:
        """Latest first; or, given text, those whose title or full text has it, best first."""
        rows = await self._database.rows(f"{_LISTINGS} WHERE lead IS NULL ORDER BY updated DESC")
        listings = {row[0]: Listing(*row) for row in rows}
        if not (wanted := text.strip().casefold()):
            return list(listings.values())
        by_title = [key for key, listing in listings.items() if wanted in listing.title.casefold()]
        by_text = await passages.matching_conversations(self._database, text)
        leads = dict(await self._database.rows("SELECT key, lead FROM conversation WHERE lead IS NOT NULL"))
        keys = dict.fromkeys(leads.get(key, key) for key in by_title + by_text)
        return [listings[key] for key in keys if key in listings]

    async def matched_text(self, listing: Listing, text: str) -> str:
        return await passages.matched_text(self._database, listing.key, text)

    async def find(self, conversation_id: str | None = None) -> Listing:
        """By its id or the start of it; the latest if none is given."""
        listings, wanted = await self.search(), (conversation_id or "").strip().lower()
        found = [listing for listing in listings if listing.id.startswith(wanted)]
        if not wanted and not found:
            raise StoreError("There is no conversation yet.", "Start one with `satchel` or `satchel ask`.")
        if not found or (wanted and len(found) > 1):
            many = "More than one" if found else "No"
            raise StoreError(
                f"{many} conversation has the id {wanted[:40]!r}.", "`satchel list` shows the ids."
            )
        return found[0]

    async def recent_questions(self) -> list[str]:
        """Of any conversation, oldest first. Only the latest entries are looked at, to stay quick."""
        rows = await self._database.rows(
            "SELECT data FROM entry WHERE rowid > (SELECT max(rowid) FROM entry) - 500"
            " AND kind = 'question' AND length(data) < 10000"
            " AND conversation IN (SELECT key FROM conversation WHERE lead IS NULL) ORDER BY rowid"
        )
        return [json.loads(data)["text"] for (data,) in rows]

    async def read(self, listing: Listing) -> Log:
        """For looking at. An answer that is streaming, or was when its process died, is there as partial."""
        log, partial = await self._load(listing)
        await asyncio.to_thread(log.show_partial, partial)
        return log

    async def reopen(self, listing: Listing) -> tuple[StoredJournal, Log, str]:
        """For going on with: the journal, the log, and the answer that a killed process was streaming."""
        journal = StoredJournal(self._database, listing.title, listing.created)
        journal.id, journal.key = listing.id, listing.key
        await asyncio.to_thread(journal.acquire_lock)
        try:
            return journal, *await self._load(listing)
        except BaseException:
            journal.close()
            raise

    async def workers(self, key: int) -> list[Listing]:
        """A worker's title is its name."""
        in_order = f"{_LISTINGS} WHERE lead = ? ORDER BY length(title), title"
        return [Listing(*row) for row in await self._database.rows(in_order, (key,))]

    async def add(
        self,
        title: str,
        entries: Sequence[Entry],
        created: float | None = None,
        workers: Mapping[str, Sequence[Entry]] | None = None,
    ) -> Listing:
        """Stores a whole conversation, or nothing of it."""
        with closing(StoredJournal(self._database, as_title(title), created)) as journal:
            await journal.append(0, entries)
            try:
                for name, own in (workers or {}).items():
                    with closing(StoredJournal(self._database, name, created)) as worker:
                        worker.lead = journal
                        await worker.append(0, own)
            except BaseException:
                await self._remove(journal.key or 0)
                raise
        return await self.find(journal.id)

    async def fork(self, title: str, log: Log, turn: int) -> Listing:
        entries, workers = forked(log, turn)
        return await self.add(f"Fork at turn {turn}: {title}", entries, workers=workers)

    async def rename(self, key: int, title: str) -> str:
        if not (title := as_title(title)):
            raise StoreError("A title cannot be empty.", "Type one.")
        await self._database.rows("UPDATE conversation SET title = ? WHERE key = ?", (title, key))
        return title

    async def delete(self, listing: Listing) -> None:
        lock = await asyncio.to_thread(acquire_lock, self._database, listing.id)
        try:
            await self._remove(listing.key)
        finally:
            lock.release()

    async def _remove(self, key: int) -> None:
        workers = await self.workers(key)
        async with self._database.transaction() as connection:
            for each in (*(worker.key for worker in workers), key):
                await passages.forget(connection, each)
            await connection.execute("DELETE FROM conversation WHERE key = ?", (key,))
        await self._database.rows("PRAGMA wal_checkpoint(TRUNCATE)")  # or its text stays in the WAL file
        await asyncio.to_thread(forget_results)

    async def _load(self, listing: Listing) -> tuple[Log, str]:
        log, page = Log(), 100  # entries

        def extend(rows: list[tuple[str, str, int]]) -> None:
            try:
                for kind, data, version in rows:
                    log.append(read_entry(kind, data, version, log))
            except (ValueError, LookupError) as error:
                raise StoreError(
                    f"Entry {len(log.entries)} of conversation {listing.id} cannot be read.",
                    "It was left as it is. If a newer Satchel wrote it, upgrade; otherwise restore a backup.",
                ) from error

        while rows := await self._database.rows(
            "SELECT kind, data, version FROM entry WHERE conversation = ? AND position >= ?"
            " ORDER BY position LIMIT ?",
            (listing.key, len(log.entries), page),
        ):
            await asyncio.to_thread(extend, rows)
            page = 1 + len(rows) * _PAGE_CHARACTERS // sum(len(data) for _, data, _ in rows)
        for worker in await self.workers(listing.key):
            log.add_worker(worker.title, (await self._load(worker))[0])
        partial = await self._database.rows("SELECT text FROM partial WHERE conversation = ?", (listing.key,))
        return log, partial[0][0] if partial else ""
