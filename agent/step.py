"""One step of a turn: plan the request, stream the reply, and log both."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace

from agent.accounting.allowance import Allowance, OutOfMoney
from agent.accounting.calibration import Calibration, is_credible, looks_truncated
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Sending
from agent.folding.fold import fold
from agent.history.entries import Ending, Entry, Interjection, Notice, ReasoningStripped, Reply, RequestRecord
from agent.history.messages import AssistantMessage
from agent.history.request import Usage
from agent.planning.plan import Plan
from agent.planning.planner import plan_request
from agent.providers.base import Completion, ProviderError
from agent.sending.billed_request import Outgoing, send
from agent.sending.caps import allowance
from agent.sending.keeping_back import SHORTEST_ANSWER, KeptBack, kept_back, least_input
from agent.sending.role import Role

ATTEMPTS = 5
_SAVE_EVERY = 0.4  # seconds: what a killed process can lose of an answer


@dataclass(slots=True)
class Stepper:
    """Takes the steps of one turn, remembering what went wrong in the earlier ones."""

    conversation: Conversation
    role: Role
    is_closing: bool = False  # the model has been told to answer now
    _may_fold: bool = True
    _history_cap: int | None = None
    _funds_at_start: float = 0
    _told: set[str] = field(default_factory=set)

    async def take(self, is_last: bool) -> Reply:
        if is_last:
            await self._close()
        mended: set[str] = set()
        while True:
            plan = await self._plan()
            try:
                return await self._send(plan)
            except OutOfMoney:
                if self.is_closing or not self._can_answer(plan):
                    raise
                await self._close(Notice("The cap is near, so the model is told to answer now.", "warning"))
            except ProviderError as error:
                if error.fault in mended or error.fault not in ("overflow", "reasoning"):
                    raise
                mended.add(error.fault)
                await self.conversation.record(*self._mend(error, plan))

    async def check_replacement(self, question: str) -> None:
        """Raises unless that question could be sent in place of the last one."""
        conversation = self.conversation
        await conversation.models.provider(conversation.choices.model)
        plan = await asyncio.to_thread(
            lambda: plan_request(conversation.situation(question, replacing_last=True))
        )
        if (funds := allowance(conversation)) and not self._can_answer(plan):
            raise funds.refusal(self._cheapest_answer(funds, plan))

    async def _close(self, *notices: Notice) -> None:
        if not self.is_closing:
            self.is_closing = True
            order = await asyncio.to_thread(Interjection, self.role.answer_now, "satchel")
            await self.conversation.record(*notices, order)

    async def _plan(self) -> Plan:
        conversation = self.conversation
        while True:
            model = conversation.choices.model
            await conversation.models.provider(model)  # which knows its window
            plan = await asyncio.to_thread(self._plan_now)
            if plan.situation.choices.model != model:
                continue
            if not plan.fold:
                await self._warn(*plan.warnings)
                return plan
            self._may_fold = await fold(conversation, plan.fold, kept_back=self._kept_back(plan).amount)

    def _plan_now(self) -> Plan:
        funds = allowance(self.conversation) if self.is_closing else None
        situation = replace(
            self.conversation.situation(),
            may_fold=self._may_fold and not funds,
            history_cap=min(filter(None, (self._history_cap, self.role.largest_history)), default=None),
            tools_allowed=not self.is_closing,
        )
        plan = plan_request(situation)
        if funds:  # the last request is cut down to what is left
            estimate, model = plan.estimate, situation.choices.model
            answer = funds.output_within(funds.left / 2, model, 0, self._kept_back(plan).answer)
            tokens = funds.input_within(funds.left, model, estimate.total, max(answer, SHORTEST_ANSWER))
            if tokens < estimate.total:
                room = int((tokens - estimate.instructions - estimate.schemas) / situation.scale)
                return plan_request(replace(situation, history_cap=max(room, 0)))
        return plan

    def _kept_back(self, plan: Plan) -> KeptBack:
        if (funds := allowance(self.conversation)) is None:
            return KeptBack(0, 0)
        self._funds_at_start = max(self._funds_at_start, funds.left)
        return kept_back(funds, plan, self.role.answer_tokens, self._funds_at_start)

    def _can_answer(self, plan: Plan) -> bool:
        funds = allowance(self.conversation)
        return funds is None or self._cheapest_answer(funds, plan) <= funds.left

    def _cheapest_answer(self, funds: Allowance, plan: Plan) -> float:
        order = len(self.role.answer_now) // 2  # more than its tokens
        return funds.most(plan.situation.choices.model, least_input(plan) + order, SHORTEST_ANSWER)

    async def _warn(self, *warnings: str) -> None:
        new = [text for text in warnings if text not in self._told]
        self._told.update(new)
        await self.conversation.record(*(Notice(text, "warning") for text in new))

    def _mend(self, error: ProviderError, plan: Plan) -> list[Entry]:
        if error.fault == "reasoning":
            text = "The provider rejected its earlier reasoning, so that is left out from here on."
            return [ReasoningStripped(), Notice(text, "warning")]
        estimate = plan.estimate
        # A stated limit has been learned from. If the request was within it, the estimate is wrong.
        if not error.limit or estimate.total + plan.request.max_output <= error.limit:
            self._history_cap = int((estimate.history + estimate.tool_results) / plan.situation.scale / 2)
        return [Notice(f"{error.cause} Trying once more with a tighter request.", "warning")]

    async def _send(self, plan: Plan) -> Reply:
        conversation, kept = self.conversation, self._kept_back(plan)
        longest = min(plan.request.max_output, self.role.longest_reply or plan.request.max_output)
        outgoing = Outgoing(
            replace(plan.request, max_output=longest),
            plan.trace,
            ATTEMPTS,
            conversation.settings.max_retry_wait,
            # Any step may turn out to be the answer, so none gets much less room than the last would.
            least_output=SHORTEST_ANSWER if self.is_closing else kept.answer * 2 // 3,
            kept_back=0 if self.is_closing else kept.amount,
            on_leaving=lambda: conversation.announce(Sending(plan)),
            hear=conversation.announce,
            entries=lambda completion: [_reply(completion, plan)],
        )
        saving = asyncio.create_task(self._keep_saving())
        try:
            completion = await send(conversation, outgoing)
        finally:
            saving.cancel()
        await self._learn(plan.trace.record, completion.usage)
        return _reply(completion, plan)

    async def _keep_saving(self) -> None:
        saved = ""
        while True:
            await asyncio.sleep(_SAVE_EVERY)
            if self.conversation.partial != saved:
                saved = self.conversation.partial
                with suppress(SatchelError):  # storing the reply will meet the same fault, and report it
                    await self.conversation.journal.save_partial(saved)

    async def _learn(self, record: RequestRecord, billed: Usage | None) -> None:
        models, estimate = self.conversation.models, record.estimate.total
        await models.ask_again(record.model)
        if billed and looks_truncated(estimate, billed.input, models.limits(record.model).window):
            await self._warn(
                f"About {estimate:,} tokens were sent, but the server reports {billed.input:,}: it seems to "
                "have truncated the request. Raise its window, or give the real one with --context-window."
            )
        elif billed and is_credible(estimate, billed.input):
            learned = models.calibrations.get(record.model, Calibration()).after(estimate, billed.input)
            models.calibrations[record.model] = learned
            await self.conversation.journal.save_calibration(record.model, learned)


def _reply(completion: Completion, plan: Plan) -> Reply:
    message = completion.message
    ending: Ending = completion.stop
    if plan.request.tools_allowed:
        return Reply(message, ending)
    if message.calls:  # some servers ignore the ban
        message = AssistantMessage(message.text)
    return Reply(message, "cut_short" if ending == "complete" else ending)
