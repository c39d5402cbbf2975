"""What is left to spend under a cap, and how much of it one request gets."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self

from agent.accounting.prices import SEARCH_FEE, worst_price
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.history.entries import Entry, RequestRecord
from agent.history.log import Log
from agent.history.request import Request
from agent.history.runs import Cap, Reservation, Unit
from agent.history.turns import Turn
from agent.providers.effort import effort_within
from agent.settings import CacheLifetime
from agent.text.money import dollars

# A request's tokens are only estimated. On recorded bills, nine in ten are within a quarter of the estimate.
_ESTIMATE_MARGIN = 1.5
CAP_OPTIONS: dict[Unit, str] = {"dollars": "--max-cost", "tokens": "--token-cap"}


class OutOfMoney(SatchelError):
    pass


def shown(amount: float, unit: Unit) -> str:
    return f"{amount:,.0f} tokens" if unit == "tokens" else dollars(amount)


@dataclass(frozen=True, slots=True)
class Need:
    """What a request asks of a cap."""

    least: int  # tokens of output, without which it is not worth sending
    text: int  # tokens that its reply is expected to take, thinking apart
    kept_back: float = 0  # to be left unspent, for what must follow it


@dataclass(frozen=True, slots=True)
class Account:
    cap: Cap
    spent: float  # with what is reserved
    listed: Callable[[str], str]  # the name under which a model's price is listed
    cache: CacheLifetime

    @classmethod
    def of(cls, conversation: Conversation, ended: Turn | None = None) -> Self | None:
        """Under the turn's own cap, which was set within --max-cost; or else under --max-cost.

        The turn is the open one, unless the request is still part of the latest, which has `ended`.
        """
        log, turn = conversation.log, ended or conversation.log.open_turn
        if turn is None or turn.cap is None:
            return cls.overall(conversation)
        return cls.under(conversation, turn.cap, spent_in_turn(log, turn, turn.cap.unit))

    @classmethod
    def overall(cls, conversation: Conversation) -> Self | None:
        log, max_cost = conversation.log, conversation.settings.max_cost
        if max_cost is None:
            return None
        spent = sum(spent_in(each.entries, "dollars") for each in (log, *log.workers.values()))
        return cls.under(conversation, Cap(max_cost), spent)

    @classmethod
    def under(cls, conversation: Conversation, cap: Cap, spent: float = 0) -> Self:
        return cls(cap, spent, conversation.models.listed, conversation.settings.cache)

    @property
    def left(self) -> float:
        return self.cap.amount - self.spent

    def most(self, model: str, estimate: int, output: int) -> float:
        """If the estimate is far too low, nothing is read from the cache, and every output token is used."""
        tokens = int(estimate * _ESTIMATE_MARGIN)
        if self.cap.unit == "tokens":
            return tokens + output
        if (cost := worst_price(self.listed(model), tokens, output, self.cache)) is None:
            raise SatchelError(
                f"The price of {model} is unknown, so a cap in dollars cannot be kept.",
                "Leave out --max-cost, or choose another model.",
            )
        return cost

    def fees(self, record: RequestRecord) -> float:
        return SEARCH_FEE * record.searches if self.cap.unit == "dollars" else 0

    def output_within(self, amount: float, model: str, estimate: int, wanted: int) -> int:
        """The longest reply, up to `wanted`, that `amount` is sure to pay for. -1 if not even the input."""
        return bisect_right(range(wanted + 1), amount, key=lambda n: self.most(model, estimate, n)) - 1

    def input_within(self, amount: float, model: str, wanted: int, output: int) -> int:
        return bisect_right(range(wanted + 1), amount, key=lambda n: self.most(model, n, output)) - 1

    def grant(self, request: Request, record: RequestRecord, need: Need) -> Request:
        """The request with a reply that the cap is sure to pay for. Its effort gives way before its text."""
        model, estimate = record.model, record.estimate.total
        apart = need.kept_back + self.fees(record)
        output = self.output_within(self.left - apart, model, estimate, request.max_output)
        if output < (least := min(need.least, request.max_output)):
            raise self.refusal(self.most(model, estimate, least) + apart)
        if output == request.max_output:
            return request
        effort = effort_within(model, request.effort, output - need.text)
        return replace(request, max_output=output, effort=effort)

    def doubt(self, unbilled: RequestRecord, max_output: int) -> float:
        """What a request that brought no bill may have taken beyond its record."""
        output = min(int(unbilled.charged.output * _ESTIMATE_MARGIN), max_output)
        most = self.most(unbilled.model, unbilled.estimate.total, output) + self.fees(unbilled)
        return max(most - billed_in([unbilled], self.cap.unit), 0)

    def refusal(self, needed: float) -> OutOfMoney:
        unit = self.cap.unit
        return OutOfMoney(
            f"That can take up to {shown(needed, unit)}, and {shown(max(self.left, 0), unit)} is left of "
            f"the cap of {shown(self.cap.amount, unit)}. Nothing was sent.",
            f"Raise {CAP_OPTIONS[unit]}, or start a new conversation.",
        )


def billed_in(records: Iterable[RequestRecord], unit: Unit) -> float:
    if unit == "dollars":
        return sum(record.cost or 0 for record in records)
    return sum(record.charged.input + record.charged.output for record in records)


def spent_in(entries: Iterable[Entry], unit: Unit) -> float:
    """With each reservation that is not settled, since its request may be billed in full."""
    records: list[RequestRecord] = []
    reserved: dict[str, float] = {}
    for entry in entries:
        match entry:
            case Reservation():
                reserved[entry.id] = entry.amount if entry.unit == unit else 0
            case RequestRecord():
                reserved.pop(entry.reservation, None)
                records.append(entry)
    return billed_in(records, unit) + sum(reserved.values())


def spent_in_turn(log: Log, turn: Turn, unit: Unit) -> float:
    """By the latest turn and its workers."""
    workers = [log.workers[task.worker].entries for task in turn.tasks if task.worker in log.workers]
    return sum(spent_in(entries, unit) for entries in (log.entries[turn.position :], *workers))
