"""Finds what an earlier attempt at the open turn did with a tool, so that a retry does not do it again."""

from collections.abc import Iterator, Sequence

from agent.history.entries import Result
from agent.history.log import Log
from agent.history.runs import Delegation
from agent.history.server_calls import unwrapped
from agent.tools.mcp.names import short_name


def earlier_attempts(logs: Sequence[Log], name: str) -> list[Result]:
    """Its calls that may have reached the server: in attempts taken back, or cut off in this one.

    The logs are the caller's own and, for a worker, its lead's.
    """
    return [
        result
        for log in logs
        for result in _set_aside(log)
        if unwrapped(result.call).name in (name, short_name(name)) and result.halt != "not_run"
    ]


def _set_aside(log: Log) -> Iterator[Result]:
    if not log.turns:
        return
    start = log.turns[-2].position if len(log.turns) > 1 else 0
    kept = {task.worker for turn in log.turns[-2:] for task in turn.tasks}
    for entry in log.entries[start : log.turns[-1].position]:
        if isinstance(entry, Result) and entry.id not in log.outcomes:
            yield entry
        elif isinstance(entry, Delegation):
            for name in {task.worker for task in entry.tasks} - kept:
                yield from (each.result for each in log.workers.get(name, Log()).outcomes.values())
    yield from (each.result for each in log.turns[-1].outcomes if each.result.halt == "interrupted")
