"""Closes the turns of another agent's log."""

from collections.abc import Iterable

from agent.accounting.limits import Limits
from agent.evidence.turn_end import closing_entries
from agent.history.entries import Entry, Question
from agent.history.log import Log


def sealed(entries: Iterable[Entry]) -> list[Entry]:
    """Another agent's log, with every call answered and every turn closed as if it had run here."""
    log = Log()
    for entry in [*entries, None]:
        if log.open_turn and (entry is None or isinstance(entry, Question)):
            for closing in closing_entries(log, Limits()):
                log.append(closing)
        if entry is not None:
            log.append(entry)
    return log.entries
