"""A policy is a pure function from a conversation's history to the messages that get sent."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from agent.history.entries import Summary
from agent.history.turns import Item, Outcome, Shape, Turn

Size = Callable[[Iterable[Item]], int]


@dataclass(frozen=True, slots=True)
class History:
    earlier: Sequence[Turn]  # without the turns that the user dropped
    current: Turn
    summary: Summary | None
    summary_is_wanted: bool  # the user asked for it or edited it
    may_fold: bool  # False once a fold has failed in this turn
    budget: int
    keep_turns: int
    size: Size

    @property
    def summary_size(self) -> int:
        return self.size([Item(-1, 0, "summary", self.summary.message)]) if self.summary else 0

    @property
    def unsummarised(self) -> Sequence[Turn]:
        if self.summary is None:
            return self.earlier
        through, omitted = self.summary.through, {number for number, _ in self.summary.omitted or ()}
        return [
            turn
            for turn in self.earlier
            if turn.number > through or (turn.number in omitted and not turn.is_in(self.summary))
        ]

    def newest_within(self, turns: Sequence[Turn], tokens: int, shape: Shape) -> Sequence[Turn]:
        """The longest run of the newest `turns` that fits. It never looks at the older ones."""
        start = len(turns)
        while start and (tokens := tokens - self.size(turns[start - 1].items(shape))) >= 0:
            start -= 1
        return turns[start:]


@dataclass(frozen=True, slots=True)
class Fold:
    """Turns that must go into the summary before the request is sent, and their shape if they stayed."""

    turns: Sequence[Turn]
    shape: Shape
    previous: Summary | None = None

    @property
    def through(self) -> int:
        return max(self.turns[-1].number, self.previous.through if self.previous else 0)

    @property
    def omitted(self) -> tuple[tuple[int, str], ...]:
        """What the new summary will not have seen, as `Summary.omitted` lists it."""
        before, folded = self.previous or Summary("", 0, tokens=0), {turn.number for turn in self.turns}
        return (
            *(part for part in before.omitted or () if part[0] not in folded),
            *((number, "") for number in range(before.through + 1, self.through) if number not in folded),
            *(part for turn in self.turns for part in turn.dropped),
        )


@dataclass(frozen=True, slots=True)
class View:
    turns: dict[int, Sequence[Item]]  # by turn number, oldest first, ending with the current turn
    with_summary: bool = False
    fold: Fold | None = None
    unsettled: int = 0  # how many earlier turns a later request will rewrite; the cache is marked before them
    warning: str = ""


@dataclass(frozen=True, slots=True)
class Policy:
    name: str
    description: str
    view: Callable[[History], View]


def shaped(turns: Iterable[Turn], shape: Shape = Outcome.whole) -> dict[int, Sequence[Item]]:
    return {turn.number: turn.items(shape) for turn in turns}
