"""A conversation's append-only log, and the current state that follows from it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from agent.history.checks import TurnEnd, Verification
from agent.history.entries import (
    ATTACH,
    Entry,
    Interjection,
    Lookup,
    Question,
    ReasoningStripped,
    Rendition,
    Reply,
    RequestRecord,
    Result,
    Resumption,
    Setup,
    Steer,
    Summary,
    Withdrawal,
)
from agent.history.messages import AssistantMessage
from agent.history.runs import Cap, Delegation, Research
from agent.history.sources import Source
from agent.history.tables import RowChange, Table
from agent.history.turns import Outcome, Step, Turn
from agent.settings import Access, Choices


class Log:
    """An entry's position is its index in `entries`. Everything else here is derived from them."""

    def __init__(self, entries: Iterable[Entry] = (), workers: Mapping[str, "Log"] | None = None) -> None:
        self.entries: list[Entry] = []
        self.turns: list[Turn] = []  # turn n is at n - 1; withdrawn turns are gone
        self.outcomes: dict[str, Outcome] = {}  # by result id, oldest first
        self.summaries: list[tuple[int, Summary]] = []  # every version, with its position
        self.requests: list[tuple[int, RequestRecord]] = []
        self.lookups: dict[str, Lookup] = {}  # by name, and by each address
        self.setup = Setup("")
        self.choices = Choices("")
        self.access = Access()
        self._attaching: set[int] = set()  # the turns that may have files
        self.steered: set[int] = set()  # the turns that may hold a pin, so that planning need not visit all
        self.corrected: Callable[[Source], Source] = lambda source: source
        self.has_images = False
        self.native_from = 0  # replies before this position are sent without their native blocks
        self.result_ids: set[str] = set()  # withdrawn ones too, so that an id is never reused
        self.withdrawn: Turn | None = None  # the turn that was last taken back, until the talk moves on
        self.workers: Mapping[str, Log] = workers or {}  # their logs, by name, which are stored apart
        for entry in entries:
            self.append(entry)

    @property
    def summary(self) -> Summary | None:
        return self.summaries[-1][1] if self.summaries else None

    @property
    def open_turn(self) -> Turn | None:
        return self.turns[-1] if self.turns and self.turns[-1].end is None else None

    @property
    def started_workers(self) -> dict[str, "Log"]:
        """One that was only opened is not stored."""
        return {name: log for name, log in self.workers.items() if log.turns}

    @property
    def all_requests(self) -> list[tuple[str, RequestRecord]]:
        """Its own and its workers', oldest first, each with the worker's name or else ""."""
        logs = {"": self, **self.workers}
        records = [(name, record) for name, log in logs.items() for _, record in log.requests]
        return sorted(records, key=lambda each: each[1].sent_at) if self.workers else records

    @property
    def delegated(self) -> list[Outcome]:
        """What the workers of its turns read, under ids such as w1.r3, and as of the turn that sent them."""
        return [
            replace(outcome, turn=turn.number, result=outcome.result.named(f"{task.worker}.{result_id}"))
            for turn in (self.turns if self.workers else ())
            for task in turn.tasks
            for result_id, outcome in self.workers.get(task.worker, Log()).outcomes.items()
        ]

    @property
    def evidence(self) -> list[Outcome]:
        """All that a citation can refer to. A worker's outcome has its position in that worker's log."""
        return sorted([*self.delegated, *self.outcomes.values()], key=lambda outcome: outcome.turn)

    @property
    def attached(self) -> list[Result]:
        """The user's files, of every turn. Each request asks for them, so no other turn is gone through."""
        turns = (self.turns[number - 1] for number in sorted(self._attaching) if number <= len(self.turns))
        return [result for turn in turns for result in turn.attached]

    @property
    def last_answer_request(self) -> RequestRecord | None:
        return next((record for _, record in reversed(self.requests) if record.purpose == "answer"), None)

    @property
    def last_table(self) -> Turn | None:
        return next((turn for turn in reversed(self.turns) if turn.table), None)

    def requests_of(self, turn: Turn) -> list[RequestRecord]:
        """Those that were made while it was the latest turn, and its workers'."""
        end = self.turns[turn.number].position if turn.number < len(self.turns) else len(self.entries)
        workers = (self.workers[task.worker] for task in turn.tasks if task.worker in self.workers)
        own = [record for at, record in self.requests if turn.position <= at < end]
        return [*own, *(record for worker in workers for _, record in worker.requests)]

    def result(self, result_id: str) -> Result | None:
        worker, _, own_id = result_id.rpartition(".")
        log = self.workers.get(worker) if worker else self
        outcome = log.outcomes.get(own_id) if log else None
        return outcome.result.named(result_id) if outcome else None

    def completed(self, source: Source) -> Source:
        """With what the catalogues, and the user, have said of it since it was retrieved."""
        lookup = self.lookups.get(source.url)
        if lookup is None or lookup.record is None:
            return self.corrected(source)
        return self.corrected(replace(source, record=lookup.record).described(source.record))

    def turn_at(self, position: int) -> Turn | None:
        """The turn that holds the message logged there, unless it was withdrawn."""
        before = bisect_right(self.turns, position, key=lambda turn: turn.position)
        return next((turn for turn in self.turns[before - 1 : before] if position in turn.positions), None)

    def snapshot(self, corrected: Callable[[Source], Source] | None = None) -> "Log":
        """A copy that a thread can read while this one grows. Entries and turns are immutable, so shared."""
        frozen = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | dict | set):
                setattr(frozen, name, value.copy())
        frozen.corrected = corrected or self.corrected
        frozen.workers = {name: log.snapshot() for name, log in self.workers.items()}
        return frozen

    def add_worker(self, name: str, log: "Log") -> None:
        self.workers = {**self.workers, name: log}  # a thread that is reading the old ones is not upset

    def show_partial(self, text: str) -> None:
        """For a log that is only looked at: adds the answer that is streaming, or was when it was killed."""
        if text and self.open_turn:
            self.append(Reply(AssistantMessage(text), "partial"))

    def append(self, entry: Entry) -> None:
        """Raises LookupError, and changes nothing, for an entry that refers to what the log lacks."""
        position = len(self.entries)
        match entry:
            case Question():
                self._start_turn(position, entry)
            case Interjection():
                self._change_turn(-1, interjections=(*self.turns[-1].interjections, (position, entry)))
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
            case Resumption():
                self._resume(entry)
            case Verification():
                self._change_turn(entry.turn - 1, verification=entry)
            case Cap():
                self._change_turn(-1, cap=entry)
            case Research():
                self._change_turn(-1, research=entry)
            case Table():
                self._change_turn(-1, table=entry)
            case RowChange() if table := self.turns[entry.turn - 1].table:
                self._change_turn(entry.turn - 1, table=table.with_row(entry.index, entry.row))
            case Delegation():
                self._change_step(tasks=entry.tasks)
            case Summary():
                self.summaries.append((position, entry))
            case RequestRecord():
                self.requests.append((position, entry))
            case Lookup():
                self.lookups |= dict.fromkeys((entry.name, *entry.addresses), entry)
            case Setup():
                self.setup = entry
            case Choices():
                self.choices = entry
            case Access():
                self.access = entry
            case ReasoningStripped():
                self.native_from = position
        self.entries.append(entry)

    def _start_turn(self, position: int, question: Question) -> None:
        if self.withdrawn and self.withdrawn.number <= len(self.turns):
            self.withdrawn = None
        self.turns.append(Turn(len(self.turns) + 1, position, question))

    def _change_step(self, **changes: Any) -> None:
        steps = self.turns[-1].steps
        self._change_turn(-1, steps=(*steps[:-1], replace(steps[-1], **changes)))

    def _change_turn(self, index: int, **changes: Any) -> None:
        self.turns[index] = replace(self.turns[index], **changes)

    def _add_outcome(self, outcome: Outcome) -> None:
        step = self.turns[-1].steps[-1]
        # Parallel calls finish in any order; their results are sent in the order of the calls.
        order = {call.id: index for index, call in enumerate(step.reply.message.calls)}
        outcomes = sorted((*step.outcomes, outcome), key=lambda each: order[each.result.call.id])
        self._change_step(outcomes=tuple(outcomes))
        self.outcomes[outcome.result.id] = outcome
        self.result_ids.add(outcome.result.id)
        self.has_images |= bool(outcome.result.images)
        if outcome.result.call.name == ATTACH:
            self._attaching.add(outcome.turn)

    def _change_outcome(self, result_id: str, **changes: Any) -> None:
        old = self.outcomes[result_id]
        new = self.outcomes[result_id] = replace(old, **changes)
        steps = tuple(
            replace(step, outcomes=tuple(new if each is old else each for each in step.outcomes))
            if step.outcomes and step.position < old.position <= max(each.position for each in step.outcomes)
            else step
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
        self.withdrawn = self.turns.pop()
        for outcome in self.withdrawn.outcomes:
            del self.outcomes[outcome.result.id]
        self.summaries = [each for each in self.summaries if each[1].through <= len(self.turns)]

    def _resume(self, resumption: Resumption) -> None:
        if resumption.repeat:
            outcomes = self.turns[-1].steps[-1].outcomes
            self._change_step(outcomes=tuple(o for o in outcomes if o.result.id not in resumption.repeat))
        for result_id in resumption.repeat:
            del self.outcomes[result_id]
        self._change_turn(-1, end=None, verification=None)
        self.summaries = [each for each in self.summaries if each[1].through < len(self.turns)]
