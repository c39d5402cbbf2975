"""An FTS5 index of passages that keeps no copy of their text. Conversations and documents each have one."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import islice

import aiosqlite

from agent.text.passages import passages
from agent.text.terms import terms

OFFSET_BITS = 30  # a row's id is its batch's key, followed by this many bits of start offset
_BATCH = 500  # passages


def analyse(text: str, label: str = "") -> list[bytes]:
    """The text's passages as compressed batches of terms. `label` finds its first passage too. Blocking."""
    lines = (
        f"{span.start} {' '.join(terms(span.of(text) if index else f'{label} {span.of(text)}'))}"
        for index, span in enumerate(passages(text))
    )
    batches = []
    while batch := list(islice(lines, _BATCH)):
        batches.append(zlib.compress("\n".join(batch).encode()))
    return batches


async def add(connection: aiosqlite.Connection, owner: int, part: int, packed: bytes) -> None:
    cursor = await connection.execute(
        "INSERT INTO passage_batch (owner, part, packed) VALUES (?, ?, ?)", (owner, part, packed)
    )
    await connection.executemany(
        "INSERT INTO passage (rowid, terms) VALUES (?, ?)", _rows(cursor.lastrowid or 0, packed)
    )


async def remove(connection: aiosqlite.Connection, owner: int) -> None:
    batches = await connection.execute_fetchall(
        "SELECT key, packed FROM passage_batch WHERE owner = ?", (owner,)
    )
    await connection.executemany(
        "INSERT INTO passage (passage, rowid, terms) VALUES ('delete', ?, ?)",
        (row for key, packed in batches for row in _rows(key, packed)),
    )
    await connection.execute("DELETE FROM passage_batch WHERE owner = ?", (owner,))


def any_of(wanted: Iterable[str]) -> str:
    """An FTS5 query. Terms hold no ASCII punctuation, and quoted they are never operators."""
    return " OR ".join(f'"{term}"' for term in wanted) or '""'


def ranked(batches: str) -> str:
    """SQL for (owner, part, start, score) of the best passages in the batches that meet a condition.

    Its parameters are the query and the number of passages. A lower score is better.
    """
    return f"""
        SELECT owner, part, id & {(1 << OFFSET_BITS) - 1} AS start, score FROM (
            SELECT rowid AS id, bm25(passage) AS score FROM passage
            WHERE passage MATCH ?
                AND rowid >> {OFFSET_BITS} IN (SELECT key FROM passage_batch WHERE {batches})
            ORDER BY score, id DESC LIMIT ?
        ) JOIN passage_batch ON key = id >> {OFFSET_BITS} ORDER BY score, id DESC
    """


def _rows(key: int, packed: bytes) -> Iterator[tuple[int, str]]:
    """A generator, so that the unpacking happens on the database's thread."""
    for line in zlib.decompress(packed).decode().split("\n"):
        start, _, found = line.partition(" ")
        yield key << OFFSET_BITS | int(start), found
