"""What a conversation has cost, and what the same requests would have cost under `all`."""

from collections.abc import Iterable
from dataclasses import dataclass

from agent.accounting.framing import framing_for
from agent.accounting.prices import cache_seconds, known_window, price
from agent.entries import Entry, Question, Reply, RequestRecord, Result, Withdrawal
from agent.messages import UserMessage
from agent.request import Usage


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
    """Reads each entry once, however often it is asked."""

    spent: float | None = 0.0
    under_all: float | None = 0.0  # modelled
    is_estimated: bool = False  # some request had no bill
    _read: int = 0
    _whole: int = 0  # the tokens of every message so far
    _before_turn: int = 0
    _previous: tuple[RequestRecord, int] | None = None

    def catch_up(self, entries: list[Entry]) -> None:
        for entry in entries[self._read :]:
            self._read += 1
            match entry:
                case Question():
                    self._before_turn = self._whole
                    self._whole += entry.message.tokens
                case Reply() | Result():
                    self._whole += entry.message.tokens
                case Withdrawal():
                    self._whole = self._before_turn
                case RequestRecord():
                    self.spent = total([self.spent, entry.cost])
                    self.is_estimated |= entry.usage is None and bool(entry.cost)
                    if entry.purpose == "answer":
                        self.under_all = total([self.under_all, self._cost_under_all(entry)])

    def _cost_under_all(self, record: RequestRecord) -> float | None:
        fixed = record.estimate.instructions + record.estimate.schemas
        tokens = fixed + framing_for(record.model).message(UserMessage("", self._whole))
        tokens = min(tokens, known_window(record.model) or tokens)
        previous, self._previous = self._previous, (record, tokens)
        if record.policy == "all":
            return record.cost
        output = record.usage.output if record.usage else 0
        if record.cache == "off":
            return price(record.model, Usage(tokens, output))
        cached = 0
        if previous and previous[0].model == record.model:
            is_warm = record.sent_at - previous[0].sent_at < cache_seconds(record.model, record.cache)
            cached = min(previous[1], tokens) if is_warm else 0
        return price(record.model, Usage(tokens, output, cached, tokens - cached), record.cache)
