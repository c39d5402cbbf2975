"""A conversation's append-only log, and the current state that follows from it."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from agent.history.checks import TurnEnd
from agent.history.entries import (
    Choices,
    Entry,
    Question,
    ReasoningStripped,
    Rendition,
    Reply,
    RequestRecord,
    Result,
    Setup,
    Steer,
    Summary,
    Withdrawal,
)
from agent.history.turns import Outcome, Step, Turn


class Log:
    """An entry's position is its index in `entries`. Everything else here is derived from them."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries: list[Entry] = []
        self.turns: list[Turn] = []  # turn n is at n - 1; withdrawn turns are gone
        self.outcomes: dict[str, Outcome] = {}  # by result id, oldest first
        self.summaries: list[tuple[int, Summary]] = []  # every version, with its position
        self.requests: list[tuple[int, RequestRecord]] = []
        self.setup = Setup("")
        self.choices = Choices("")
        self.steered: set[int] = set()  # the turns that may hold a pin, so that planning need not visit all
        self.native_from = 0  # replies before this position are sent without their native blocks
        self.result_ids: set[str] = set()  # withdrawn ones too, so that an id is never reused
        for entry in entries:
            self.append(entry)

    @property
    def summary(self) -> Summary | None:
        return self.summaries[-1][1] if self.summaries else None

    @property
    def open_turn(self) -> Turn | None:
        return self.turns[-1] if self.turns and self.turns[-1].end is None else None

    def turn_at(self, position: int) -> Turn | None:
        """The turn that holds the message logged there, unless it was withdrawn."""
        before = bisect_right(self.turns, position, key=lambda turn: turn.position)
        return next((turn for turn in self.turns[before - 1 : before] if position in turn.positions), None)

    def append(self, entry: Entry) -> None:
        """Raises LookupError, and changes nothing, for an entry that refers to what the log lacks."""
        position = len(self.entries)
        match entry:
            case Question():
                self.turns.append(Turn(len(self.turns) + 1, position, entry))
            case Reply():
                self._change_turn(-1, steps=(*self.turns[-1].steps, Step(position, entry)))
            case Result():
                self._add_outcome(Outcome(position, len(self.turns), entry))
            case Rendition():
                self._change_outcome(entry.result_id, **{entry.form: entry})
            case TurnEnd():
                self._change_turn(-1, end=entry)
            case Steer():
                self._steer(entry)
            case Withdrawal():
                self._withdraw()
            case Summary():
                self.summaries.append((position, entry))
            case RequestRecord():
                self.requests.append((position, entry))
            case Setup():
                self.setup = entry
            case Choices():
                self.choices = entry
            case ReasoningStripped():
                self.native_from = position
        self.entries.append(entry)

    def _change_turn(self, index: int, **changes: Any) -> None:
        self.turns[index] = replace(self.turns[index], **changes)

    def _add_outcome(self, outcome: Outcome) -> None:
        earlier, step = self.turns[-1].steps[:-1], self.turns[-1].steps[-1]
        # Parallel calls finish in any order; their results are sent in the order of the calls.
        order = {call.id: index for index, call in enumerate(step.reply.message.calls)}
        outcomes = sorted((*step.outcomes, outcome), key=lambda each: order[each.result.call.id])
        self._change_turn(-1, steps=(*earlier, replace(step, outcomes=tuple(outcomes))))
        self.outcomes[outcome.result.id] = outcome
        self.result_ids.add(outcome.result.id)

    def _change_outcome(self, result_id: str, **changes: Any) -> None:
        old = self.outcomes[result_id]
        new = self.outcomes[result_id] = replace(old, **changes)
        steps = tuple(
            replace(step, outcomes=tuple(new if each is old else each for each in step.outcomes))
            for step in self.turns[old.turn - 1].steps
        )
        self._change_turn(old.turn - 1, steps=steps)

    def _steer(self, steer: Steer) -> None:
        if steer.result_id is None:
            self._change_turn(steer.turn - 1, steering=steer.action)
            self.steered.add(steer.turn)
        else:
            self._change_outcome(steer.result_id, steering=steer.action)
            self.steered.add(self.outcomes[steer.result_id].turn)

    def _withdraw(self) -> None:
        self.steered.discard(len(self.turns))
        for outcome in self.turns.pop().outcomes:
            del self.outcomes[outcome.result.id]
        self.summaries = [each for each in self.summaries if each[1].through <= len(self.turns)]
