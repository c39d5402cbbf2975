"""Finds what an earlier attempt at the open turn did with a tool, so that a retry does not do it again."""

from collections.abc import Iterator

from agent.history.entries import INTERRUPTED, Result
from agent.history.log import Log
from agent.history.server_calls import unwrapped
from agent.tools.mcp.consent import NOT_RUN
from agent.tools.mcp.names import short_name


def earlier_attempts(log: Log, name: str) -> list[Result]:
    """Its calls that may have reached the server: in attempts taken back, or cut off in this one."""
    return [
        result
        for result in _set_aside(log)
        if unwrapped(result.call).name in (name, short_name(name))
        and not (result.is_error and result.text.startswith(NOT_RUN))
    ]


def _set_aside(log: Log) -> Iterator[Result]:
    if not log.turns:
        return
    start = log.turns[-2].position if len(log.turns) > 1 else 0
    for entry in log.entries[start : log.turns[-1].position]:
        if isinstance(entry, Result) and entry.id not in log.outcomes:
            yield entry
    for outcome in log.turns[-1].outcomes:
        if outcome.result.is_error and outcome.result.text == INTERRUPTED:
            yield outcome.result
