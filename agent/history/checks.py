"""What was found on checking an answer. The fields are the stored format, as in entries.py."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Citation:
    """One source, quotation or figure of an answer, checked against what the conversation retrieved."""

    kind: Literal["source", "quotation", "figure"]
    text: str  # the address, the quoted words or the figure, as the answer has it
    # Sources are read, seen (in search results only) or never_retrieved; the others are found or not_found.
    status: Literal["read", "seen", "never_retrieved", "found", "not_found"]
    result_id: str = ""
    start: int = 0  # the supporting passage, as offsets into that result's text
    end: int = 0


@dataclass(frozen=True, slots=True)
class TurnEnd:
    """Closes a turn: every call has its result, and every large result its receipt."""

    citations: tuple[Citation, ...] = ()
