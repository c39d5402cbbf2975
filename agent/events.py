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
class Folding:
    through: int
    piece: int
    pieces: int


Event = Logged | Sending | TextDelta | ThinkingDelta | Retrying | Folding
