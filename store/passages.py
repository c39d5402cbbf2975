"""The full-text index of conversations, which `recall` and the list of conversations search."""

import math
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import aiosqlite

from agent.history.entries import Entry, Interjection, Question, Reply, Result
from agent.sources.origin import RECALL
from agent.text.passages import passage_at
from agent.text.terms import pairs, query_terms, split_words
from agent.tools.recall import Address
from store import fulltext
from store.database import Database

_MOST_WORDS = 12
_BEFORE_MATCH = 25  # characters


class Prepared(NamedTuple):
    position: int
    packed: bytes


def prepare(position: int, entry: Entry) -> list[Prepared]:
    """The blocking half of indexing an entry."""
    match entry:
        case Question() | Interjection(speaker="user"):
            text = entry.text
        case Reply():
            text = entry.message.text
        case Result() if entry.call.name != RECALL:
            text = entry.text
        case _:
            return []
    return [Prepared(position, packed) for packed in fulltext.analyse(text)]


async def insert(connection: aiosqlite.Connection, conversation: int, prepared: Iterable[Prepared]) -> None:
    for position, packed in prepared:
        await fulltext.add(connection, conversation, position, packed)


async def forget(connection: aiosqlite.Connection, conversation: int) -> None:
    await fulltext.remove(connection, conversation)
    # Until its segments are merged, FTS5 keeps the deleted words in the file.
    await connection.execute("INSERT INTO passage (passage) VALUES ('optimize')")


class Passages:
    """The index of one conversation and its workers, whose key is None until it is first stored."""

    def __init__(self, database: Database, conversation: Callable[[], int | None]) -> None:
        self._database = database
        self._conversation = conversation

    async def search(self, query: str, among: Collection[Address], most: int) -> list[tuple[Address, int]]:
        if (conversation := self._conversation()) is None:
            return []
        workers = await self._database.rows(
            "SELECT key, title FROM conversation WHERE lead = ?", (conversation,)
        )
        names = {conversation: "", **dict(workers)}
        # Written out, because there may be more positions than SQLite allows parameters.
        batches = " OR ".join(
            f"owner = {key:d} AND part IN ({', '.join(f'{at:d}' for owner, at in among if owner == name)})"
            for key, name in names.items()
        )
        rows = await self._database.rows(
            fulltext.ranked(batches), (fulltext.any_of(query_terms(query)), most)
        )
        return [((names[key], position), start) for key, position, start, _ in rows]


async def matching_conversations(database: Database, text: str) -> list[int]:
    """The keys of the conversations that hold every word, best first. The last word may be unfinished."""
    words, runs = split_words(text[:500])
    queries = [f'"{word}"' for word in words[:-1]] + [f'"{word}"*' for word in words[-1:]]
    queries += [" AND ".join(f'"{pair}"*' for pair in pairs(run)) for run in runs]
    scores: dict[int, float] | None = None
    for query in queries[:_MOST_WORDS]:
        rows = await database.rows(
            f"SELECT owner, count(*) FROM passage CROSS JOIN passage_batch"
            f" ON key = passage.rowid >> {fulltext.OFFSET_BITS} WHERE passage MATCH ? GROUP BY owner",
            (query,),
        )
        so_far = {key: 0.0 for key, _ in rows} if scores is None else scores
        scores = {key: so_far[key] + math.log1p(times) for key, times in rows if key in so_far}
    return [key for _, key in sorted(((score, key) for key, score in (scores or {}).items()), reverse=True)]


async def matched_text(database: Database, conversation: int, text: str) -> str:
    """Where the conversation has those words, with a few on each side."""
    words, runs = split_words(text[:500])
    query = (
        " OR ".join(f'"{each}"*' for each in (*words, *(pair for run in runs for pair in pairs(run)))) or '""'
    )
    own = f"owner IN (SELECT key FROM conversation WHERE {conversation:d} IN (key, lead))"
    rows = await database.rows(
        f"SELECT coalesce(json_extract(data, '$.text'), json_extract(data, '$.message.text')), start"
        f" FROM ({fulltext.ranked(own)}) JOIN entry ON conversation = owner AND position = part",
        (query, 1),
    )
    passage = " ".join(passage_at(*rows[0]).of(rows[0][0]).split()) if rows else ""
    first = min((at for each in (*words, *runs) if (at := passage.lower().find(each)) >= 0), default=0)
    start = passage.rfind(" ", 0, max(first - _BEFORE_MATCH, 0)) + 1
    return ("…" if start else "") + passage[start : start + 300]
