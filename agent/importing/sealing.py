"""Closes the turns of another agent's log."""

from collections.abc import Sequence
from itertools import count

from agent.accounting.limits import Limits
from agent.evidence.turn_end import closing_entries
from agent.history.entries import Entry, Question, Result
from agent.history.log import Log
from agent.progress import Advance


def sealed(entries: Sequence[Entry], advance: Advance = lambda done, total: None) -> list[Entry]:
    """Another agent's log, with every call answered and every turn closed as if it had run here."""
    log, done, results = Log(), count(1), sum(isinstance(entry, Result) for entry in entries)
    for entry in [*entries, None]:
        if log.open_turn and (entry is None or isinstance(entry, Question)):
            for closing in closing_entries(log, Limits(), on_result=lambda: advance(next(done), results)):
                log.append(closing)
        if entry is not None:
            log.append(entry)
    return log.entries
