"""The library's own data: what was added, removed, kept and corrected. It lives with the conversations."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import msgspec

from agent.history.blobs import Blob
from agent.history.records import Record, merged
from agent.history.sources import Source, content_hash
from agent.text.addresses import is_web
from store import blobs
from store.database import Database, StoreError
from store.documents.items import Item
from store.preferences import Preferences

KEPT = "kept"  # the root, and the collection, of what came from conversations
_SHEETS = "library has sheets"


@dataclass(frozen=True, slots=True)
class Records:
    """What is known of works beyond what their own pages say."""

    by_work: dict[str, list[Record]] = field(default_factory=dict)

    def describe(self, source: Source, item: str = "") -> Source:
        """A correction stands whole, so that it can also take a wrong field away."""
        names = item, source.url, *_names_of(source)
        known = [record for name in names for record in self.by_work.get(name, ())]
        if correction := next((each for each in known if each.origin == "corrected"), None):
            record = replace(correction, updates=merged(source.record, *known).updates)
            return replace(source, record=record, title=record.title or source.title)
        return source.described(*known) if known else source

    def with_own(self, sources: Iterable[Source]) -> "Records":
        """Adds the user's records, for the same file when it is attached, or the same DOI on the web."""
        by_work = dict(self.by_work)
        for source in (each for each in sources if each.record.origin in ("user", "corrected")):
            for name in filter(None, _names_of(source)):
                by_work[name] = [*by_work.get(name, ()), source.record]
        return Records(by_work)


def _names_of(source: Source) -> tuple[str, str]:
    return source.identity.hash if source.identity else "", source.record.doi.lower()


class Library:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def roots(self) -> list[str]:
        """In the order in which they were added."""
        rows = await self._database.rows(
            "SELECT path FROM (SELECT path FROM library_root ORDER BY rowid)"
            " UNION ALL SELECT ? WHERE EXISTS (SELECT 1 FROM library_kept)",
            (KEPT,),
        )
        return [path for (path,) in rows]

    async def add(self, root: str, items: Iterable[Item]) -> None:
        """Whatever was removed of its items comes back."""
        async with self._database.transaction() as connection:
            await connection.execute("INSERT OR IGNORE INTO library_root VALUES (?)", (root,))
            ids = [(root,), *((each.id,) for each in items)]
            await connection.executemany("DELETE FROM library_excluded WHERE item = ?", ids)

    async def remove_root(self, root: str) -> None:
        await self._database.rows("DELETE FROM library_root WHERE path = ?", (root,))

    async def remove(self, item: Item) -> None:
        async with self._database.transaction() as connection:
            if item.kept:
                await connection.execute("DELETE FROM library_kept WHERE item = ?", (item.id,))
                await connection.execute("DELETE FROM blob_use WHERE item = ?", (item.id,))
            else:  # it may have been added by itself, and with its folder too
                await connection.execute("DELETE FROM library_root WHERE path = ?", (item.id,))
                await connection.execute("INSERT OR IGNORE INTO library_excluded VALUES (?)", (item.id,))
            await connection.execute("DELETE FROM library_record WHERE work = ?", (item.id,))
        await self._database.rows("PRAGMA wal_checkpoint(TRUNCATE)")  # or its text stays in the WAL file

    async def has_sheets(self) -> bool:
        """As it was last listed. A conversation's tools are settled without listing it."""
        return bool(await self._database.rows("SELECT 1 FROM preference WHERE name = ?", (_SHEETS,)))

    async def note_sheets(self, are_there: bool) -> None:
        if are_there != await self.has_sheets():
            preferences = Preferences(self._database)
            await (preferences.set(_SHEETS, True) if are_there else preferences.forget(_SHEETS))

    async def excluded(self) -> set[str]:
        return {item for (item,) in await self._database.rows("SELECT item FROM library_excluded")}

    async def keep(self, source: Source, text: str, file: Blob | None = None) -> None:
        """It replaces an earlier copy from the same address, but not another file of the same name."""
        stamp = content_hash(text.encode())
        item = f"{KEPT}:{source.url}" if is_web(source.url) else f"{KEPT}:{source.url}#{stamp[:12]}"
        async with self._database.transaction() as connection:
            row = item, msgspec.json.encode(source).decode(), stamp, text
            await connection.execute("INSERT OR REPLACE INTO library_kept VALUES (?, ?, ?, ?)", row)
            earlier = await connection.execute_fetchall("SELECT rowid FROM blob_use WHERE item = ?", (item,))
            if file:
                await blobs.use(connection, file, conversation=None, item=item)
            await connection.executemany("DELETE FROM blob_use WHERE rowid = ?", earlier)

    async def kept(self) -> list[Item]:
        rows = await self._database.rows("SELECT item, source, stamp FROM library_kept ORDER BY rowid")
        sources = ((item, msgspec.json.decode(source, type=Source), stamp) for item, source, stamp in rows)
        return [Item(item, source.url, stamp, kept=source) for item, source, stamp in sources]

    async def kept_text(self, item: Item) -> str:
        rows = await self._database.rows("SELECT text FROM library_kept WHERE item = ?", (item.id,))
        return str(rows[0][0]) if rows else ""

    async def kept_file(self, item: Item) -> bytes:
        for (name,) in await self._database.rows("SELECT hash FROM blob_use WHERE item = ?", (item.id,)):
            return await blobs.read(self._database, Blob(name))
        raise StoreError(f"Only the text of {item.name} was kept.")

    async def records(self) -> Records:
        records = Records()
        for work, record in await self._database.rows("SELECT work, record FROM library_record"):
            records.by_work.setdefault(work, []).append(msgspec.json.decode(record, type=Record))
        return records

    async def set_record(self, item: Item, source: Source, record: Record) -> None:
        """By its place and by its content, so that it survives either changing."""
        names = [
            item.id,
            source.identity.hash if source.identity else "",
            source.url if is_web(source.url) else "",
        ]
        encoded = msgspec.json.encode(record.mended()).decode()
        async with self._database.transaction() as connection:
            rows = [(name, record.origin, encoded) for name in names if name]
            await connection.executemany("INSERT OR REPLACE INTO library_record VALUES (?, ?, ?)", rows)
