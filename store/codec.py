"""Entries as they are stored and exported: a kind, and the fields as JSON."""

import json
from dataclasses import asdict
from typing import TypeVar

import msgspec

from agent.history import checks, entries, runs, tables
from agent.history.entries import Entry
from agent.history.packing import unpacked
from agent.settings import Access, Choices

VERSION = 3  # of the entries, in the database and in an export. upgrade.py reads the earlier ones
_Shape = TypeVar("_Shape")

# These names are the stored format: a class can be renamed, a kind cannot.
_TYPES: dict[str, type[Entry]] = {
    "setup": entries.Setup,
    "choices": Choices,
    "access": Access,
    "question": entries.Question,
    "reply": entries.Reply,
    "result": entries.Result,
    "rendition": entries.Rendition,
    "lookup": entries.Lookup,
    "turn_end": checks.TurnEnd,
    "withdrawal": entries.Withdrawal,
    "summary": entries.Summary,
    "steer": entries.Steer,
    "reasoning_stripped": entries.ReasoningStripped,
    "notice": entries.Notice,
    "request_record": entries.RequestRecord,
    "interjection": entries.Interjection,
    "resumption": entries.Resumption,
    "verification": checks.Verification,
    "cap": runs.Cap,
    "reservation": runs.Reservation,
    "research": runs.Research,
    "delegation": runs.Delegation,
    "table": tables.Table,
    "row_change": tables.RowChange,
}
_KINDS = {entry_type: kind for kind, entry_type in _TYPES.items()}


def encode(entry: Entry) -> tuple[str, str]:
    """The entry's kind, and compact JSON that is always valid UTF-8."""
    kind = _KINDS[type(entry)]
    try:
        return kind, msgspec.json.encode(entry, enc_hook=unpacked).decode()
    except UnicodeError:  # a lone surrogate, which `json` escapes
        return kind, json.dumps(asdict(entry), separators=(",", ":"))


def decode(kind: str, data: str) -> Entry:
    """Raises ValueError, or msgspec's subclass of it, for what `encode` could not have written."""
    if kind not in _TYPES:
        raise ValueError(f"{kind!r} is not a kind of entry")
    return decode_as(_TYPES[kind], data)


def decode_as(shape: type[_Shape], data: str) -> _Shape:
    try:
        return msgspec.json.decode(data, type=shape)
    except ValueError:  # perhaps only an escaped lone surrogate, which `json` reads
        return msgspec.convert(json.loads(data), shape, strict=False)
