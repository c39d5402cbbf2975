"""Reads the entries of earlier releases as today's. Nothing else knows how they differed."""

from dataclasses import dataclass, replace

import msgspec

from agent.history.checks import TurnEnd
from agent.history.entries import Entry, RequestRecord, Result
from agent.history.log import Log
from agent.history.messages import Json
from agent.history.records import Name, Record
from agent.history.runs import Reservation
from agent.history.sources import Source
from store.codec import VERSION, decode, decode_as


@dataclass(frozen=True, slots=True)
class _Credits:
    """What a source held in place of a record."""

    authors: tuple[str, ...] = ()
    year: int | None = None
    doi: str = ""

    def onto(self, source: Source) -> Source:
        if not (self.authors or self.year or self.doi):
            return source
        authors = tuple(map(Name.parse, self.authors))
        return replace(source, record=Record(authors=authors, year=self.year, doi=self.doi))


@dataclass(frozen=True, slots=True)
class _OldReference:
    source: _Credits | None = None


@dataclass(frozen=True, slots=True)
class _OldFields:
    sources: tuple[_Credits, ...] = ()
    references: tuple[_OldReference, ...] = ()


def read_entry(kind: str, data: str, version: int, log: Log) -> Entry:
    """`log` holds the entries before it. Raises as `decode` does."""
    entry = decode(kind, data)
    if version >= VERSION:
        return entry
    match entry:
        case Reservation():  # they never overlapped, and had no ids
            return replace(entry, id=str(len(log.entries)) if entry.amount else _last_reserved(log))
        case RequestRecord():
            return replace(entry, reservation=_last_reserved(log))
        case Result():
            old = decode_as(_OldFields, data).sources
            return entry.named(entry.id, sources=tuple(map(_Credits.onto, old, entry.sources)))
        case TurnEnd():
            references = (
                replace(each, source=old.source.onto(each.source)) if old.source and each.source else each
                for old, each in zip(decode_as(_OldFields, data).references, entry.references, strict=True)
            )
            return replace(entry, references=tuple(references))
    return entry


def _last_reserved(log: Log) -> str:
    money = (each for each in reversed(log.entries) if isinstance(each, Reservation | RequestRecord))
    return last.id if isinstance(last := next(money, None), Reservation) else ""


def upgraded_source(fields: Json) -> Source:
    """From a document index of any version."""
    return msgspec.convert(fields, _Credits).onto(msgspec.convert(fields, Source))
