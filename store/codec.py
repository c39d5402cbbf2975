"""Entries as they are stored and exported: a kind, and the fields as JSON."""

import json
from dataclasses import asdict
from functools import cache
from typing import TYPE_CHECKING

from agent.history import checks, entries, runs
from agent.history.entries import Entry

if TYPE_CHECKING:
    from pydantic import TypeAdapter

# These names are the stored format: a class can be renamed, a kind cannot.
_TYPES: dict[str, type[Entry]] = {
    "setup": entries.Setup,
    "choices": entries.Choices,
    "question": entries.Question,
    "reply": entries.Reply,
    "result": entries.Result,
    "rendition": entries.Rendition,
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
}
_KINDS = {entry_type: kind for kind, entry_type in _TYPES.items()}


@cache
def _adapter(kind: str) -> "TypeAdapter[Entry]":
    from pydantic import TypeAdapter

    if kind not in _TYPES:
        raise ValueError(f"{kind!r} is not a kind of entry")
    return TypeAdapter(_TYPES[kind])


def encode(entry: Entry) -> tuple[str, str]:
    """The entry's kind, and compact JSON that is always valid UTF-8."""
    kind = _KINDS[type(entry)]
    try:
        return kind, _adapter(kind).dump_json(entry).decode()
    except ValueError:  # pydantic refuses a lone surrogate, which `json` escapes
        return kind, json.dumps(asdict(entry), separators=(",", ":"))


def decode(kind: str, data: str) -> Entry:
    """Raises ValueError, or pydantic's subclass of it, for what `encode` could not have written."""
    adapter = _adapter(kind)
    try:
        return adapter.validate_json(data)
    except ValueError:  # perhaps only an escaped lone surrogate, which `json` reads
        return adapter.validate_python(json.loads(data))
