"""What a conversation would have cost under `all`, with its real models, pauses and retries.

A replay plans every request anew. This keeps a running sum, so the header can show it after each request.
"""

from collections import defaultdict
from typing import NamedTuple

from agent.accounting.framing import Framing, framing_for
from agent.accounting.ledger import total
from agent.accounting.limits import WORKER_HISTORY, Limits
from agent.accounting.prices import cache_minimum, cache_seconds, known_window, price
from agent.analysis.billed_scale import BilledScale
from agent.analysis.rereading import Rereads
from agent.history.entries import (
    Entry,
    Interjection,
    Question,
    Reply,
    RequestRecord,
    Result,
    Resumption,
    Sent,
    Withdrawal,
)
from agent.history.log import Log
from agent.history.request import Usage
from agent.history.runs import Research


class _Charge(NamedTuple):
    record: RequestRecord
    tokens: int
    cost: float | None


class UnderAll:
    """Reads each entry once, however often it is asked."""

    def __init__(self, *, is_worker: bool = False) -> None:
        self.cost: float | None = 0.0
        self._is_worker = self._is_research = is_worker
        self._workers: dict[str, UnderAll] = defaultdict(lambda: UnderAll(is_worker=True))
        self._read = 0
        self._scale, self._rereads = BilledScale(), Rereads()
        self._said: list[Question | Interjection | Reply | Result] = []
        self._turn_starts: list[int] = []
        self._sizes: dict[Framing, list[int]] = {}  # running totals of what was said
        self._charges: list[_Charge] = []
        self._spared: set[str] = set()  # the latest reply's calls that `all` has no need of
        self._apart: float | None = 0.0
        self._was_always_all = True

    def catch_up(self, log: Log) -> None:
        for entry in log.entries[self._read :]:
            self._note(self._read, entry)
            self._read += 1
        for name, worker in list(log.workers.items()):
            self._workers[name].catch_up(worker)
        workers = (each.cost for each in self._workers.values())
        self.cost = total([self._apart, *(each.cost for each in self._charges), *workers])

    def _note(self, position: int, entry: Entry) -> None:
        self._scale.note(entry)
        self._rereads.note(position, entry)
        match entry:
            case Question():
                self._is_research = self._is_worker
                self._turn_starts.append(len(self._said))
                self._said.append(entry)
            case Result() if position in self._rereads.wanted and self._holds_everything():
                self._spare(entry)
            case Interjection() | Reply() | Result():
                self._said.append(entry)
            case Research():
                self._is_research = True
            case Withdrawal():
                self._keep(self._turn_starts.pop())
            case Resumption(repeat):
                last = self._said[(start := self._turn_starts[-1]) :]
                self._keep(start)
                self._said += [each for each in last if not (isinstance(each, Result) and each.id in repeat)]
            case RequestRecord(purpose="verify" | "search" | "table"):
                self._apart = total([self._apart, entry.cost])
            case RequestRecord(purpose="answer"):
                self._charges.append(self._charge(entry))

    def _keep(self, messages: int) -> None:
        del self._said[messages:]
        for sizes in self._sizes.values():
            del sizes[messages + 1 :]

    def _holds_everything(self) -> bool:
        record, tokens, _ = self._charges[-1]
        return not self._was_always_all and tokens < self._most(record.model)

    def _spare(self, reread: Result) -> None:
        """A request whose every call was a rereading would not have been made."""
        self._spared.add(reread.call.id)
        if isinstance(last := self._said[-1], Reply) and {c.id for c in last.message.calls} <= self._spared:
            self._keep(len(self._said) - 1)
            self._charges.pop()

    def _charge(self, record: RequestRecord) -> _Charge:
        self._was_always_all &= record.policy == "all" or self._is_whole(record)
        self._spared = set()
        model, charged = record.model, record.charged
        unscaled = self._scale.fixed_part(model) + self._size(framing_for(model))
        tokens = min(int(unscaled * self._scale.of(model)), self._most(model))
        if self._was_always_all or not record.cost:  # free, unpriced, or paid for before a fork
            return _Charge(record, tokens, record.cost)
        usage = Usage(tokens, charged.output)
        if record.cache != "off" and tokens >= cache_minimum(model):
            cached = min(self._still_cached(record), tokens)
            usage = Usage(tokens, charged.output, cached, tokens - cached)
        # In proportion to the real charge, which may not be the list's price of today.
        listed, under_all = price(model, charged, record.cache), price(model, usage, record.cache)
        return _Charge(record, tokens, under_all and listed and record.cost * under_all / listed)

    def _is_whole(self, record: RequestRecord) -> bool:
        """Given that the request before it was, since a manifest refers to that one's messages."""
        messages = sum(1 if isinstance(part, Sent) else part[1] for part in record.manifest)
        forms = {part.form for part in record.manifest if isinstance(part, Sent)}
        return messages == len(self._said) and forms <= {"whole"}

    def _size(self, framing: Framing) -> int:
        sizes = self._sizes.setdefault(framing, [0])
        for each in self._said[len(sizes) - 1 :]:
            sizes.append(sizes[-1] + framing.message(each.message))
        return sizes[-1]

    def _most(self, model: str) -> int:
        ceiling = Limits(known_window(model)).ceiling
        in_a_run = int((self._scale.fixed_part(model) + WORKER_HISTORY) * self._scale.of(model))
        return min(ceiling, in_a_run) if self._is_research else ceiling

    def _still_cached(self, record: RequestRecord) -> int:
        if not self._charges:
            return 0
        before, tokens, _ = self._charges[-1]
        is_warm = record.sent_at - before.sent_at < cache_seconds(record.model, record.cache)
        is_same = all(
            getattr(before, name) == getattr(record, name) for name in ("model", "tools_allowed", "effort")
        )
        return tokens if is_warm and is_same and tokens >= cache_minimum(record.model) else 0
