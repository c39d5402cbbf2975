"""One step of a turn: plan the request, stream the reply, and log both."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace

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
from agent.sending.role import Role
from agent.spending.account import Account, OutOfMoney
from agent.spending.turn_funds import TurnFunds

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
    _thinks_less: bool = False  # since a reply was all thinking
    _hides_tools: bool = False  # since the server ignored the ban on calling them
    _funds: TurnFunds = field(init=False)
    _told: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._funds = TurnFunds(self.conversation, self.role.answer_tokens, self.role.answer_now)

    async def take(self, is_last: bool) -> Reply:
        if is_last:
            await self._close()
        mended: set[str] = set()
        while True:
            plan = await self._plan()
            try:
                if reply := await self._send(plan):
                    return reply
            except OutOfMoney:
                if self.is_closing:
                    raise
                self._funds.require_an_answer(plan)
                await self._close(Notice("The cap is near, so the model is told to answer now.", "warning"))
            except ProviderError as error:
                if error.fault in mended or error.fault not in ("overflow", "reasoning", "images"):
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
        self._funds.require_an_answer(plan)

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
            self._may_fold = await fold(conversation, plan.fold, kept_back=self._funds.need(plan).kept_back)

    def _plan_now(self) -> Plan:
        is_last_paid = self.is_closing and Account.of(self.conversation) is not None
        situation = self.conversation.situation()
        situation = replace(
            situation,
            choices=replace(situation.choices, effort="low") if self._thinks_less else situation.choices,
            may_fold=self._may_fold and not is_last_paid,
            history_cap=min(filter(None, (self._history_cap, self.role.largest_history)), default=None),
            tools_allowed=not self.is_closing,
        )
        plan = plan_request(situation)
        if is_last_paid and (history := self._funds.last_history(plan)) is not None:
            return plan_request(replace(situation, history_cap=history))
        return plan

    async def _warn(self, *warnings: str) -> None:
        new = [text for text in warnings if text not in self._told]
        self._told.update(new)
        await self.conversation.record(*(Notice(text, "warning") for text in new))

    def _mend(self, error: ProviderError, plan: Plan) -> list[Entry]:
        if error.fault == "reasoning":
            text = "The provider rejected its earlier reasoning, so that is left out from here on."
            return [ReasoningStripped(), Notice(text, "warning")]
        if error.fault == "images":
            self.conversation.models.refuse_images(plan.situation.choices.model)
            return [Notice(f"{error.cause} Going on without them.", "warning")]
        estimate = plan.estimate
        # A stated limit has been learned from. If the request was within it, the estimate is wrong.
        if not error.limit or estimate.total + plan.request.max_output <= error.limit:
            self._history_cap = int((estimate.history + estimate.tool_results) / plan.situation.scale / 2)
        return [Notice(f"{error.cause} Trying once more with a tighter request.", "warning")]

    async def _send(self, plan: Plan) -> Reply | None:
        """None if the reply was of no use, and is worth asking for in another way."""
        conversation, request = self.conversation, plan.request
        longest = min(request.max_output, self.role.longest_reply or request.max_output)
        outgoing = Outgoing(
            replace(request, max_output=longest, tools=() if self._hides_tools else request.tools),
            plan.trace,
            ATTEMPTS,
            conversation.settings.max_retry_wait,
            self._funds.need(plan, is_last=self.is_closing),
            on_leaving=lambda: conversation.announce(Sending(plan)),
            hear=conversation.announce,
            entries=lambda completion: [self._second_chance(completion) or _reply(completion, plan)],
        )
        saving = asyncio.create_task(self._keep_saving())
        try:
            completion = await send(conversation, outgoing)
        finally:
            saving.cancel()
        await self._learn(plan.trace.record, completion.usage)
        if not self._second_chance(completion):
            return _reply(completion, plan)
        if completion.message.calls:
            self._hides_tools = True
        else:
            self._thinks_less = True
        return None

    def _second_chance(self, completion: Completion) -> Notice | None:
        if completion.message.text.strip():
            return None
        if completion.stop == "max_tokens" and not self._thinks_less:
            return Notice("The model used all of its room on thinking. Asking again, for less.", "warning")
        if completion.message.calls and self.is_closing and not self._hides_tools:
            return Notice(
                "The model called a tool when it had to answer. Asking again, with none.", "warning"
            )
        return None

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
        if billed and looks_truncated(
            estimate - record.estimate.images, billed.input, models.limits(record.model).window
        ):
            await self._warn(
                f"About {estimate:,} tokens were sent, but the server reports {billed.input:,}: it seems to "
                "have truncated the request. Raise its window, or give the real one with --context-window."
            )
        elif billed and not record.estimate.images and is_credible(estimate, billed.input):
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
