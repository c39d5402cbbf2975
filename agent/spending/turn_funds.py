"""Divides what a cap has left between the next step and the answer, so that there is always an answer."""

from dataclasses import dataclass

from agent.conversation import Conversation
from agent.planning.plan import Plan
from agent.providers.effort import thinking_room
from agent.spending.account import Account, Need

_SHORTEST_ANSWER = 200
_SMALLEST_EVIDENCE = 300
_NEW_EVIDENCE = 3_000  # about what one more step adds to the request


@dataclass(slots=True)
class TurnFunds:
    conversation: Conversation
    answer_tokens: int  # what is kept back for the answer's text, if the cap is large enough
    closing_order: str  # what the model is told before its last request
    _at_start: float = 0

    def need(self, plan: Plan, *, is_last: bool = False) -> Need:
        """A step leaves enough to answer from all that was read, or else half of what the turn began with."""
        if (account := Account.of(self.conversation)) is None or is_last:
            return Need(_SHORTEST_ANSWER, self.answer_tokens)
        model, answer = plan.situation.choices.model, self._answer(account, plan)
        ample = account.most(model, plan.estimate.total + _NEW_EVIDENCE, answer)
        least = account.most(model, _least_input(plan) + _SMALLEST_EVIDENCE, answer)
        # Any step may turn out to be the answer, so none gets much less room than the answer's text needs.
        room = min(answer, self.answer_tokens) * 2 // 3
        return Need(room, self.answer_tokens, max(min(ample, self._at_start / 2), least))

    def last_history(self, plan: Plan) -> int | None:
        """The tokens of history that what is left pays for in the last request, if not all of the plan's."""
        if (account := Account.of(self.conversation)) is None:
            return None
        estimate, model = plan.estimate, plan.situation.choices.model
        answer = account.output_within(account.left * 2 / 3, model, 0, self._answer(account, plan))
        tokens = account.input_within(account.left, model, estimate.total, max(answer, _SHORTEST_ANSWER))
        room = int((tokens - estimate.instructions - estimate.schemas) / plan.situation.scale)
        return max(room, 0) if tokens < estimate.total else None

    def require_an_answer(self, plan: Plan) -> None:
        if account := Account.of(self.conversation):
            order = len(self.closing_order) // 2  # more than its tokens
            cheapest = account.most(
                plan.situation.choices.model, _least_input(plan) + order, _SHORTEST_ANSWER
            )
            if cheapest > account.left:
                raise account.refusal(cheapest)

    def _answer(self, account: Account, plan: Plan) -> int:
        """Tokens for the last reply, with its thinking."""
        choices, self._at_start = plan.situation.choices, max(self._at_start, account.left)
        thinking = thinking_room(choices.model, choices.effort)
        wanted = min(self.answer_tokens + thinking, plan.request.max_output)
        part = self._at_start / (3 if thinking else 4)
        return max(account.output_within(part, choices.model, 0, wanted), _SHORTEST_ANSWER)


def _least_input(plan: Plan) -> int:
    """What no cut can take out of the request: the instructions, the tools, and the user's words."""
    turn, estimate = plan.situation.turns[-1], plan.estimate
    said = turn.question.tokens + sum(each.tokens + 10 for _, each in turn.interjections)
    return estimate.instructions + estimate.schemas + int(said * _thirst(plan)) + 10


def _thirst(plan: Plan) -> float:
    """The estimate's tokens for each counted one."""
    counted = sum(item.message.tokens for item in plan.items)
    return min((plan.estimate.history + plan.estimate.tool_results) / (counted or 1), 2)
