"""Divides a run's cap between its workers and its report."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from agent.accounting.framing import framing_for
from agent.accounting.prices import price
from agent.conversation import Conversation
from agent.history.entries import RequestRecord, Setup
from agent.history.request import Usage
from agent.history.runs import MOST_TASKS, Cap
from agent.planning.plan import Plan
from agent.providers.effort import thinking_room
from agent.spending.account import CAP_OPTIONS, Account, OutOfMoney, shown

DEFAULT_DOLLARS = 1.0
REPORT, NOTES = 4_000, 1_500  # tokens
_SHORT_REPORT, _SHORT_NOTES, _SHORT_PLAN, _ONE_PAGE = 600, 400, 400, 1_000
_REPORTS_PART = 1 / 3  # of what is left, at most, unless even a short report needs more


def default_cap(conversation: Conversation, worker_model: str) -> Cap:
    """It may load the price table, so call it off the UI loop."""
    if overall := Account.overall(conversation):
        return Cap(max(overall.left, 0))
    models = (conversation.choices.model, worker_model, conversation.summary_model)
    if any(price(conversation.models.listed(model), Usage(1, 1)) is None for model in models):
        return Cap(conversation.settings.token_cap, "tokens")
    return Cap(DEFAULT_DOLLARS)


@dataclass(frozen=True, slots=True)
class RunFunds:
    account: Account
    lead_model: str
    lead_request: int  # tokens, before any more notes arrive
    worker_model: str
    worker_request: int  # tokens, before it has read anything

    @classmethod
    def of(cls, account: Account, plan: Plan, worker_model: str, worker_setup: Setup) -> "RunFunds":
        framing, question = framing_for(worker_model), plan.situation.turns[-1].question
        fixed = framing.instructions(worker_setup.instructions) + framing.schemas(worker_setup.tools)
        brief = min(question.tokens, 2_000) + 200
        return cls(account, plan.situation.choices.model, plan.estimate.total, worker_model, fixed + brief)

    def under(self, amount: float) -> "RunFunds":
        return replace(self, account=replace(self.account, cap=Cap(amount, self.account.cap.unit)))

    def kept_back(self, workers: int) -> float:
        """For the report and its correction. What the workers leave comes back too, for a second round."""
        ample = 2 * self.account.most(self.lead_model, self.lead_request + workers * NOTES, self._report)
        return max(min(ample, self.account.left * _REPORTS_PART), self._least_report(workers))

    def share(self, workers: int) -> float:
        return (self.account.left - self.kept_back(workers)) / workers

    def shares_again(self, spent: Mapping[str, float], first_share: float) -> dict[str, Cap]:
        """For workers that go on: a part of what the run has left, on top of what each has spent."""
        more = min(max(self.share(len(spent)), 0), first_share) if spent else 0
        return {name: Cap(amount + more, self.account.cap.unit) for name, amount in spent.items()}

    def affordable(self, tasks: int) -> int:
        """How many of that many tasks can have a worker that reads at least one page."""
        counts = range(min(tasks, MOST_TASKS), 0, -1)
        return next((count for count in counts if self.share(count) >= self._least_share), 0)

    def require_a_run(self) -> None:
        # A step leaves half of the cap unspent and needs a sixth for its reply: its input gets a third.
        planning = self.account.most(self.lead_model, self.lead_request, _SHORT_PLAN)
        least = max(planning + self._least_share * 3 / 2 + self._least_report(1), 3 * planning)
        if least > self.account.left:
            unit = self.account.cap.unit
            raise OutOfMoney(
                f"The smallest research run can take {shown(least, unit)}, and the cap is "
                f"{shown(self.account.left, unit)}. Nothing was sent.",
                f"Raise {CAP_OPTIONS[unit]}, or choose a cheaper model.",
            )

    @property
    def _report(self) -> int:
        return REPORT + thinking_room(self.lead_model, "low")

    @property
    def _least_share(self) -> float:
        """A worker keeps half of its share for its notes."""
        return 2 * self.account.most(self.worker_model, self.worker_request + _ONE_PAGE, _SHORT_NOTES)

    def _least_report(self, workers: int) -> float:
        return self.account.most(self.lead_model, self.lead_request + workers * _SHORT_NOTES, _SHORT_REPORT)


def pays_for_correction(account: Account, last: RequestRecord, report: int) -> bool:
    """Twice over, since a correction that is cut off would be worse than none."""
    output = 2 * report + thinking_room(last.model, "low")
    return 2 * account.most(last.model, last.estimate.total + 2 * report, output) <= account.left
