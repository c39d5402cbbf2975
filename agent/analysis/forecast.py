"""The price of a switch: what the next request would carry, cost and lose under a policy."""

import time
from collections import Counter
from dataclasses import dataclass, replace

from agent.accounting.cache import PromptCache
from agent.accounting.ledger import total
from agent.accounting.prices import listed, price
from agent.history.entries import Form
from agent.history.request import Composition, Usage
from agent.planning.pairing import NO_RESULT
from agent.planning.plan import Plan, Situation
from agent.planning.planner import plan_request
from agent.policies.evidence import as_receipt


@dataclass(frozen=True, slots=True)
class Forecast:
    plan: Plan
    usage: Usage  # with what the provider should still have cached
    fold_cost: float | None
    shortened: Counter[Form]  # results that are sent, but not whole
    dropped: tuple[str, ...]  # the ids of results that are not sent, and not summarised either
    dropped_turns: int

    def estimate(self, draft: int = 0) -> Composition:
        return replace(self.plan.estimate, history=self.plan.estimate.history + draft)

    def cost(self, draft: int = 0) -> float | None:
        """Of the input, and of the fold that must come first. The answer's length cannot be known."""
        usage, situation = self.usage, self.plan.situation
        written = usage.cache_written + draft if usage.cache_written else 0
        usage = replace(usage, input=usage.input + draft, cache_written=written)
        model = listed(situation.choices.model, situation.base_url)
        return total([price(model, usage, situation.cache), self.fold_cost])


def forecast(situation: Situation, policy: str, cache: PromptCache, summary_model: str) -> Forecast:
    plan = plan_request(replace(situation, choices=replace(situation.choices, policy=policy)))
    sent, sent_turns = {item.position for item in plan.items}, {item.turn for item in plan.items}
    unsummarised = situation.turns[plan.summarised :]
    shortened = (item for item in plan.items if item.form in ("excerpt", "receipt", "stub", "cut"))
    return Forecast(
        plan,
        cache.usage(plan.trace, time.time()),
        price(listed(summary_model, situation.base_url), modelled_fold(plan)) if plan.fold else 0.0,
        Counter(item.form for item in shortened if item.message.text != NO_RESULT),  # or it is still running
        tuple(each.result.id for turn in unsummarised for each in turn.outcomes if each.position not in sent),
        sum(turn.number not in sent_turns for turn in unsummarised),
    )


def modelled_fold(plan: Plan) -> Usage:
    """What the summariser would read and write for a plan that waits on a fold."""
    turns, previous = plan.fold.turns if plan.fold else (), plan.situation.summary
    read = sum(item.message.tokens for turn in turns for item in turn.items(as_receipt))
    return Usage(read + (previous.tokens if previous else 0), plan.items[0].message.tokens)
