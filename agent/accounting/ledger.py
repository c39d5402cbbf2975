"""What a conversation has cost, its workers included."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from agent.history.log import Log


def total(costs: Iterable[float | None]) -> float | None:
    """Unknown if any part is."""
    known = 0.0
    for cost in costs:
        if cost is None:
            return None
        known += cost
    return known


@dataclass(slots=True)
class Ledger:
    """Reads each request once, however often it is asked."""

    spent: float | None = 0.0
    is_estimated: bool = False  # some request had no bill
    _read: dict[str, int] = field(default_factory=dict)  # by worker

    def catch_up(self, log: Log) -> None:
        for name, each in {"": log, **log.workers}.items():
            for _, record in each.requests[self._read.setdefault(name, 0) :]:
                self._read[name] += 1
                self.spent = total([self.spent, record.cost])
                self.is_estimated |= record.usage is None and bool(record.cost)
