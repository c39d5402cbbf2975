"""What some requests have cost, and how sure that is."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from agent.history.entries import RequestRecord
from agent.history.log import Log
from agent.text.money import dollars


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
    spent: float | None = 0.0
    sign: str = ""  # ~ if some request had no bill, and ≤ if one is counted at its worst
    _read: dict[str, int] = field(default_factory=dict)  # by worker

    @classmethod
    def of(cls, records: Iterable[RequestRecord]) -> Self:
        ledger = cls()
        for record in records:
            ledger._add(record)
        return ledger

    def catch_up(self, log: Log) -> None:
        """Reads each request of the conversation and its workers once, however often it is asked."""
        for name, each in {"": log, **log.workers}.items():
            for _, record in each.requests[self._read.setdefault(name, 0) :]:
                self._read[name] += 1
                self._add(record)

    def shown(self, places: int = 0) -> str:
        figure = dollars(self.spent, places)
        return self.sign + figure if figure.startswith("$") else figure

    def _add(self, record: RequestRecord) -> None:
        self.spent = total([self.spent, record.cost])
        if record.usage is None and record.cost:
            self.sign = "≤" if record.is_worst_case else self.sign or "~"
