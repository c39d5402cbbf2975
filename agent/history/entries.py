"""The entries of a log. Their fields are the stored format: add with a default, and never rename."""

import sys
from copy import copy
from dataclasses import dataclass
from typing import Literal

from agent.history.blobs import Blob, Image
from agent.history.checks import TurnEnd, Verification
from agent.history.messages import (
    UNCOUNTED,
    AssistantMessage,
    ToolCall,
    ToolOutput,
    ToolSchema,
    UserMessage,
    count_once,
)
from agent.history.packing import held_text, pack, packable
from agent.history.records import Record
from agent.history.request import Composition, Usage
from agent.history.runs import Cap, Delegation, Research, Reservation
from agent.history.sources import Source
from agent.history.tables import RowChange, Table
from agent.settings import Access, CacheLifetime, Choices, Effort


@dataclass(frozen=True, slots=True)
class ServerTools:
    """What one MCP server offered."""

    name: str
    tools: tuple[ToolSchema, ...]


@dataclass(frozen=True, slots=True)
class Setup:
    """The instructions and tools. They stay fixed, so that caches and thinking signatures survive."""

    instructions: str
    tools: tuple[ToolSchema, ...] = ()
    servers: tuple[ServerTools, ...] = ()  # so that a conversation opens and replays without them


@dataclass(frozen=True, slots=True)
class Question:
    """Starts a turn."""

    text: str
    date: str = ""  # sent with the question, because a date in the instructions would break the cache
    tokens: int = UNCOUNTED

    def __post_init__(self) -> None:
        count_once(self, self._dated())

    def _dated(self) -> str:
        return f"{self.text}\n\n(Today is {self.date}.)" if self.date else self.text

    @property
    def message(self) -> UserMessage:
        return UserMessage(self._dated(), self.tokens)


@dataclass(frozen=True, slots=True)
class Interjection:
    """Said to the model between two steps of a turn: by the user, or by Satchel, such as "answer now"."""

    text: str
    speaker: Literal["user", "satchel"] = "user"
    tokens: int = UNCOUNTED
    makes_room: bool = False  # it asks for notes, which from then on stand for the results before it
    is_objection: bool = False  # it sends an answer back to be corrected
    about: tuple[str, ...] = ()  # the names of the look-ups whose notices it passes on

    def __post_init__(self) -> None:
        count_once(self, self.text)

    @property
    def message(self) -> UserMessage:
        return UserMessage(self.text, self.tokens)


# cut_short: the steps or the money ran out. partial: stopped, killed or failed while it streamed.
Ending = Literal["complete", "max_tokens", "refusal", "cut_short", "partial"]


@dataclass(frozen=True, slots=True)
class Reply:
    message: AssistantMessage
    ending: Ending = "complete"


ATTACH = "attach"  # the name of the call whose result is a file that the user attached
PageStarts = tuple[tuple[int, int], ...]  # each an offset, and the number of the page that starts there


@dataclass(frozen=True, slots=True)
class Quote:
    """A stretch of a result's text that stands, word for word, in another text."""

    start: int
    end: int
    name: str  # what the model calls that text: a document's path, or a result's id
    offset: int  # of its start, in that text


@packable
@dataclass(frozen=True)
class Result:
    """A tool's whole result."""

    id: str  # r1, r2 and so on within the conversation
    call: ToolCall
    text: str
    sources: tuple[Source, ...] = ()
    is_error: bool = False
    tokens: int = UNCOUNTED
    is_wanted_whole: bool = False  # the model asked for all of it, so it gets no excerpt
    is_evidence: bool = True  # not so if it only repeats other results, or a model's own words
    halt: Literal["not_run", "interrupted"] | None = None  # for an error that was not the tool's own
    is_repeat: bool = False  # the result of an earlier attempt's call, which was not made again
    quotes: tuple[Quote, ...] | None = None  # None if the text is the result's own
    pages: PageStarts = ()
    images: tuple[Image, ...] = ()
    file: Blob | None = None  # what the text was read from, if its pages can be viewed or its sheets queried

    def __post_init__(self) -> None:
        count_once(self, self.text)
        pack(self)

    @property
    def message(self) -> ToolOutput:
        return ToolOutput(self.call.id, held_text(self), self.is_error, self.tokens, self.images)

    @property
    def blobs(self) -> list[Blob]:
        return [*(image.blob for image in self.images), *([self.file] if self.file else [])]

    def named(self, result_id: str, **changes: object) -> "Result":
        """The same result under another id. Unlike `replace`, it shares the text, packed or not."""
        if result_id == self.id and not changes:
            return self
        renamed = copy(self)
        for name, value in {"id": result_id, **changes}.items():
            object.__setattr__(renamed, name, value)
        return renamed


@packable
@dataclass(frozen=True)
class Rendition:
    """A shorter form of a result, frozen once made so that the cached prefix survives."""

    result_id: str
    form: Literal["excerpt", "receipt"]
    text: str
    tokens: int = UNCOUNTED
    shown: tuple[tuple[int, int], ...] = ()  # of an excerpt: the stretches of the result that it holds

    def __post_init__(self) -> None:
        count_once(self, self.text)
        pack(self)


@dataclass(frozen=True, slots=True)
class Lookup:
    """What the catalogues said of a work that was read or cited. It may come between turns."""

    name: str  # the identifier's address, such as https://doi.org/10.1234/a
    record: Record | None  # None: no such DOI is registered
    addresses: tuple[str, ...] = ()  # of the sources that proved to be this work
    is_news: bool = False  # it has a notice that no result showed the model


@dataclass(frozen=True, slots=True)
class Withdrawal:
    """Takes back the latest turn, to retry or edit it. Its entries stay in the log and are never sent."""


@dataclass(frozen=True, slots=True)
class Resumption:
    """Opens the latest turn again, to go on with it."""

    repeat: tuple[str, ...] = ()  # interrupted results, which are taken back so that their calls run again


@dataclass(frozen=True, slots=True)
class Fact:
    """Something that a fold had to carry over, and what became of it."""

    kind: Literal["url", "identifier", "figure"]
    text: str
    fate: Literal["kept", "restored", "lost"]
    context: str = ""  # the words that give it meaning, should a later fold need to restore it
    is_used: bool = True  # not so for a source that was read, and that no answer cited

    def __post_init__(self) -> None:
        for name in ("text", "context"):  # every later version of the summary lists it again
            object.__setattr__(self, name, sys.intern(getattr(self, name)))


@packable
@dataclass(frozen=True)
class Summary:
    """One version of the summary. It stands for turns 1 to `through`; the latest version is the one sent."""

    text: str
    through: int
    origin: Literal["fold", "requested", "edit", "restored"] = "fold"
    replaced_tokens: int = 0
    audit: tuple[Fact, ...] = ()
    cost: float | None = None
    tokens: int = UNCOUNTED
    # What had been dropped when it was written: a turn and a result's id, or "" for the whole turn.
    omitted: tuple[tuple[int, str], ...] = ()

    def __post_init__(self) -> None:
        count_once(self, self._framed())
        pack(self)

    @property
    def coverage(self) -> str:
        return "turn 1" if self.through == 1 else f"turns 1–{self.through}"

    def _framed(self) -> str:
        return f"[Summary of turns 1-{self.through}; `recall` finds their full text]\n{self.text}"

    @property
    def message(self) -> UserMessage:
        return UserMessage(self._framed(), self.tokens)


Steering = Literal["pin", "drop"]


@dataclass(frozen=True, slots=True)
class Steer:
    """Pins or drops a turn, or one of its results. None undoes either."""

    turn: int
    result_id: str | None
    action: Steering | None


@dataclass(frozen=True, slots=True)
class ReasoningStripped:
    """A provider rejected replayed thinking, so no earlier reply goes back in its native form again."""


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that the user was told. It is never sent."""

    text: str
    level: Literal["info", "warning", "error"] = "info"
    left_open: tuple[str, str] | None = None  # a worker, and why its task was not finished


# What the model sees of a message. `summary` marks the summary itself, and the messages that it stands for.
Form = Literal["whole", "excerpt", "receipt", "stub", "cut", "summary", "dropped"]


@dataclass(frozen=True, slots=True)
class Sent:
    """One message of a recorded request, by reference to the entry that holds its body."""

    position: int
    form: Form = "whole"
    head: int = 0  # a stub or a cut is this many characters of the original...
    note: str = ""  # ...and then this
    tokens: int = 0
    images: int = 0  # how many

    @property
    def weight(self) -> int:
        """Roughly, for dividing a request's tokens among its messages."""
        return self.tokens + 2_000 * self.images


Purpose = Literal["answer", "summary", "verify", "search", "table"]


@dataclass(frozen=True, slots=True)
class RequestRecord:
    turn: int
    step: int
    policy: str
    model: str
    estimate: Composition
    usage: Usage | None = None
    cost: float | None = None
    purpose: Purpose = "answer"
    sent_at: float = 0.0
    cache: CacheLifetime = "off"
    tools_allowed: bool = True
    breakpoints: tuple[int, ...] = ()
    # Each part is a new message, or a (start, length) run of the previous request's messages, so that a
    # record's size follows what changed. A request for anything else is one note, outside that chain.
    manifest: tuple[Sent | tuple[int, int], ...] = ()
    effort: Effort = "default"
    reservation: str = ""  # the id of the one that it settles
    assumed: Usage | None = None  # what it was priced as, if no bill came
    is_worst_case: bool = False  # the model may have thought unseen, so all of its output limit is assumed
    searches: int = 0  # by the provider's own tool, whose fees are in the cost

    @property
    def charged(self) -> Usage:
        return self.usage or self.assumed or Usage(self.estimate.total, 0)


Entry = (
    Setup
    | Choices
    | Access
    | Question
    | Reply
    | Result
    | Rendition
    | Lookup
    | TurnEnd
    | Withdrawal
    | Summary
    | Steer
    | ReasoningStripped
    | Notice
    | RequestRecord
    | Interjection
    | Resumption
    | Verification
    | Cap
    | Reservation
    | Research
    | Delegation
    | Table
    | RowChange
)
