"""What a conversation has cost, and what the same requests would have cost under `all`."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from agent.accounting.framing import Framing, framing_for
from agent.accounting.prices import cache_seconds, known_window, price
from agent.history.entries import Entry, Question, Reply, RequestRecord, Result, Withdrawal
from agent.history.messages import Message
from agent.history.request import Usage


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
    _messages: list[Message] = field(default_factory=list)
    _turn_starts: list[int] = field(default_factory=list)
    _measured: dict[Framing, tuple[int, int]] = field(default_factory=dict)  # messages so far, and their size
    _previous: tuple[RequestRecord, int] | None = None

    def catch_up(self, entries: list[Entry]) -> None:
        for entry in entries[self._read :]:
            self._read += 1
            match entry:
                case Question():
                    self._turn_starts.append(len(self._messages))
                    self._messages.append(entry.message)
                case Reply() | Result():
                    self._messages.append(entry.message)
                case Withdrawal():
                    del self._messages[self._turn_starts.pop() :]
                    self._measured.clear()
                case RequestRecord():
                    self.spent = total([self.spent, entry.cost])
                    self.is_estimated |= entry.usage is None and bool(entry.cost)
                    if entry.purpose == "answer":
                        self.under_all = total([self.under_all, self._cost_under_all(entry)])

    def _whole(self, framing: Framing) -> int:
        done, tokens = self._measured.get(framing, (0, 0))
        tokens += sum(map(framing.message, self._messages[done:]))
        self._measured[framing] = len(self._messages), tokens
        return tokens

    def _cost_under_all(self, record: RequestRecord) -> float | None:
        fixed = record.estimate.instructions + record.estimate.schemas
        tokens = fixed + self._whole(framing_for(record.model))
        tokens = min(tokens, known_window(record.model) or tokens)
        previous, self._previous = self._previous, (record, tokens)
        if record.policy == "all" or not record.cost:  # free, unpriced, or paid for before a fork
            return record.cost
        output = record.usage.output if record.usage else 0
        if record.cache == "off":
            return price(record.model, Usage(tokens, output))
        cached = 0
        if previous and previous[0].model == record.model:
            is_warm = record.sent_at - previous[0].sent_at < cache_seconds(record.model, record.cache)
            cached = min(previous[1], tokens) if is_warm else 0
        return price(record.model, Usage(tokens, output, cached, tokens - cached), record.cache)
