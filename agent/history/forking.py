"""What a fork of a conversation starts with."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.history.entries import Entry, RequestRecord, Steer
from agent.history.log import Log
from agent.history.runs import Reservation
from agent.history.tables import RowChange


def forked(log: Log, turn: int) -> tuple[list[Entry], dict[str, list[Entry]]]:
    """The entries up to that turn's end, and their workers'. The original paid for the requests."""
    start = Log(log.entries[: log.turns[turn].position if turn < len(log.turns) else None])
    names = [task.worker for each in start.turns for task in each.tasks if task.worker in log.started_workers]
    entries = _free([*start.entries, *_later_changes(log, start)])
    return entries, {name: _free(log.workers[name].entries) for name in names}


def _later_changes(log: Log, start: Log) -> Iterator[Entry]:
    """What the user did to those turns after them: pins, drops, verdicts, and edits of cells and summary."""
    for then, now in zip(start.turns, log.turns, strict=False):
        if now.verification and now.verification != then.verification:
            yield now.verification
        if then.table and now.table:
            for index, (old, new) in enumerate(zip(then.table.rows, now.table.rows, strict=True)):
                for cell in set(new.cells) - set(old.cells):
                    yield RowChange(now.number, index, new, cell.column)
        if then.steering != now.steering:
            yield Steer(now.number, None, now.steering)
        for before, after in zip(then.outcomes, now.outcomes, strict=True):
            if before.steering != after.steering:
                yield Steer(now.number, after.result.id, after.steering)
    versions = [summary for _, summary in log.summaries if summary.through <= len(start.turns)]
    if versions and versions[-1] != start.summary and versions[-1].origin in ("edit", "restored"):
        yield versions[-1]


def _free(entries: Sequence[Entry]) -> list[Entry]:
    return [_unpaid(entry) for entry in entries]


def _unpaid(entry: Entry) -> Entry:
    match entry:
        case RequestRecord():
            return replace(entry, cost=0.0)
        case Reservation():
            return replace(entry, amount=0)
    return entry
