"""Divides what a cap has left between the next step and the answer, so that there is always an answer."""

from dataclasses import dataclass

from agent.accounting.allowance import Allowance
from agent.planning.plan import Plan

SHORTEST_ANSWER = 200
SMALLEST_EVIDENCE = 300
_NEW_EVIDENCE = 3_000  # about what one more step adds to the request


@dataclass(frozen=True, slots=True)
class KeptBack:
    amount: float  # for the last request of the turn
    answer: int  # tokens of it that are for the answer


def kept_back(funds: Allowance, plan: Plan, wanted_answer: int, at_start: float) -> KeptBack:
    """Enough to answer from all that was read, or else half of what the turn started with."""
    model = plan.situation.choices.model
    affordable = funds.output_within(at_start / 4, model, 0, min(wanted_answer, plan.request.max_output))
    answer = max(affordable, SHORTEST_ANSWER)
    ample = funds.most(model, plan.estimate.total + _NEW_EVIDENCE, answer)
    least = funds.most(model, least_input(plan) + SMALLEST_EVIDENCE, answer)
    return KeptBack(max(min(ample, at_start / 2), least), answer)


def least_input(plan: Plan) -> int:
    """What no cut can take out of the request: the instructions, the tools, and the user's words."""
    turn, estimate = plan.situation.turns[-1], plan.estimate
    said = turn.question.tokens + sum(each.tokens + 10 for _, each in turn.interjections)
    return estimate.instructions + estimate.schemas + int(said * _thirst(plan)) + 10


def _thirst(plan: Plan) -> float:
    """The estimate's tokens for each counted one."""
    counted = sum(item.message.tokens for item in plan.items)
    return min((plan.estimate.history + plan.estimate.tool_results) / (counted or 1), 2)
