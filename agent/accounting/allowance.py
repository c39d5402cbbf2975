"""What is left to spend under a cap, and the most that a request can take of it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from agent.accounting.prices import worst_price
from agent.errors import SatchelError
from agent.history.entries import Entry, RequestRecord
from agent.history.request import Usage
from agent.history.runs import Cap, Reservation, Unit
from agent.settings import CacheLifetime

# A request's tokens are only estimated. On recorded bills, nine in ten are within a quarter of the estimate.
_ESTIMATE_MARGIN = 1.5


class OutOfMoney(SatchelError):
    pass


def shown(amount: float, unit: Unit) -> str:
    return f"{amount:,.0f} tokens" if unit == "tokens" else f"${amount:.{2 if amount >= 0.1 else 4}f}"


@dataclass(frozen=True, slots=True)
class Allowance:
    cap: Cap
    spent: float
    listed: Callable[[str], str]  # the name under which a model's price is listed
    cache: CacheLifetime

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

    def output_within(self, amount: float, model: str, estimate: int, wanted: int) -> int:
        """The longest reply, up to `wanted`, that `amount` is sure to pay for. -1 if not even the input."""
        return bisect_right(range(wanted + 1), amount, key=lambda n: self.most(model, estimate, n)) - 1

    def input_within(self, amount: float, model: str, wanted: int, output: int) -> int:
        return bisect_right(range(wanted + 1), amount, key=lambda n: self.most(model, n, output)) - 1

    def doubt(self, unbilled: RequestRecord, output: int, max_output: int) -> Reservation:
        """What a request that brought no bill may have taken beyond its estimate. Nothing ever settles it."""
        most = self.most(
            unbilled.model, unbilled.estimate.total, min(int(output * _ESTIMATE_MARGIN), max_output)
        )
        return Reservation(max(most - spent_in([unbilled], self.cap.unit), 0), self.cap.unit)

    def refusal(self, needed: float) -> OutOfMoney:
        unit = self.cap.unit
        option = "--max-cost" if unit == "dollars" else "--token-cap"
        return OutOfMoney(
            f"That can take up to {shown(needed, unit)}, and {shown(max(self.left, 0), unit)} is left of "
            f"the cap of {shown(self.cap.amount, unit)}. Nothing was sent.",
            f"Raise {option}, or start a new conversation.",
        )


def spent_in(entries: Iterable[Entry], unit: Unit) -> float:
    """With each reservation that was never settled, since its request may have been billed in full."""
    spent = unsettled = 0.0
    for entry in entries:
        match entry:
            case Reservation(amount):
                spent += unsettled if amount else 0
                unsettled = amount if entry.unit == unit else 0
            case RequestRecord(usage=usage, estimate=estimate):
                unsettled, billed = 0, usage or Usage(estimate.total, 0)
                spent += (entry.cost or 0) if unit == "dollars" else billed.input + billed.output
    return spent + unsettled
