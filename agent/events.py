"""What happens during a turn. The chat and the headless commands are two readers of this one stream."""

from dataclasses import dataclass

from agent.history.entries import Entry
from agent.planning.plan import Plan
from agent.providers.base import TextDelta, ThinkingDelta


@dataclass(frozen=True, slots=True)
class Logged:
    entry: Entry


@dataclass(frozen=True, slots=True)
class Sending:
    """A request for the answer is leaving. Whatever an earlier attempt at it streamed is void."""

    plan: Plan


@dataclass(frozen=True, slots=True)
class Retrying:
    cause: str
    seconds: float
    attempt: int
    attempts: int


@dataclass(frozen=True, slots=True)
class Stalled:
    """A model has sent nothing for this long. No seconds means that it has spoken again."""

    model: str
    seconds: float


@dataclass(frozen=True, slots=True)
class Folding:
    through: int
    piece: int
    pieces: int


@dataclass(frozen=True, slots=True)
class Changed:
    """Something changed that is not in the log, or not yet: the choices, the tools, the title, the queue."""


@dataclass(frozen=True, slots=True)
class FromWorker:
    """An event of a research worker, passed on by its lead. Streamed text is not."""

    name: str
    event: "Event"


Event = Logged | Sending | TextDelta | ThinkingDelta | Retrying | Stalled | Folding | Changed | FromWorker
