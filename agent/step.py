"""One step of a turn: plan the request, stream the reply, and log both."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace

from agent.accounting.calibration import Calibration, is_credible, looks_truncated
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Sending
from agent.folding.fold import fold
from agent.history.entries import Ending, Entry, Notice, ReasoningStripped, Reply, RequestRecord
from agent.history.manifests import compress
from agent.history.messages import AssistantMessage
from agent.history.request import Usage
from agent.planning.plan import Plan
from agent.planning.planner import plan_request
from agent.providers.base import Completion, ProviderError, TextDelta, ThinkingDelta
from agent.sending.billed_request import check_cost, complete, priced, retrying
from agent.text.tokens import count

ATTEMPTS = 5
_SAVE_EVERY = 0.4  # seconds: what a killed process can lose of an answer


@dataclass(slots=True)
class Stepper:
    """Takes the steps of one turn, remembering what went wrong in the earlier ones."""

    conversation: Conversation
    _may_fold: bool = True
    _history_cap: int | None = None
    _told: set[str] = field(default_factory=set)

    async def take(self, is_last: bool) -> Reply:
        mended: set[str] = set()
        while True:
            plan = await self._plan(is_last)
            try:
                return await self._send(plan)
            except ProviderError as error:
                if error.fault == "overflow":
                    self.conversation.models.learn_from(error, plan.trace.record)
                if error.fault in mended or error.fault not in ("overflow", "reasoning"):
                    raise
                mended.add(error.fault)
                await self.conversation.record(*self._mend(error, plan))

    async def _plan(self, is_last: bool) -> Plan:
        conversation = self.conversation

        def plan_now() -> Plan:
            situation = replace(
                conversation.situation(), may_fold=self._may_fold, history_cap=self._history_cap
            )
            return plan_request(replace(situation, tools_allowed=not is_last))

        while True:
            model = conversation.choices.model
            await conversation.models.provider(model)  # which knows its window
            plan = await asyncio.to_thread(plan_now)
            if plan.situation.choices.model != model:
                continue
            if not plan.fold:
                await self._warn(*plan.warnings)
                return plan
            self._may_fold = await fold(conversation, plan.fold)

    async def _warn(self, *warnings: str) -> None:
        new = [text for text in warnings if text not in self._told]
        self._told.update(new)
        await self.conversation.record(*(Notice(text, "warning") for text in new))

    def _mend(self, error: ProviderError, plan: Plan) -> list[Entry]:
        if error.fault == "reasoning":
            text = "The provider rejected its earlier reasoning, so that is left out from here on."
            return [ReasoningStripped(), Notice(text, "warning")]
        estimate = plan.estimate
        if not error.limit or estimate.total < error.limit:  # so it is the estimate that is wrong
            self._history_cap = int((estimate.history + estimate.tool_results) / plan.situation.scale / 2)
        return [Notice(f"{error.cause} Trying once more with a tighter request.", "warning")]

    async def _send(self, plan: Plan) -> Reply:
        conversation = self.conversation
        saving = asyncio.create_task(self._keep_saving())
        try:
            return await retrying(
                conversation, lambda: self._attempt(plan), ATTEMPTS, conversation.settings.max_retry_wait
            )
        finally:
            saving.cancel()

    async def _attempt(self, plan: Plan) -> Reply:
        conversation, started = self.conversation, time.time()
        expected = conversation.prompt_cache.usage(plan.trace, started)
        check_cost(conversation, plan.trace.record, expected)
        streamed: list[str] = []
        try:
            completion = await self._stream(plan, streamed)
        except BaseException:
            if streamed:  # the provider began to answer, so it will bill this request
                await self._log(plan, started, None, replace(expected, output=count("".join(streamed))))
            raise
        reply = _reply(completion, plan)
        await self._log(
            plan, started, completion.usage, replace(expected, output=reply.message.tokens), reply
        )
        await self._learn(plan.trace.record, completion.usage)
        return reply

    async def _stream(self, plan: Plan, streamed: list[str]) -> Completion:
        conversation = self.conversation
        provider = await conversation.models.provider(plan.situation.choices.model)
        conversation.emit(Sending(plan))
        text = ""

        def hear(delta: TextDelta | ThinkingDelta) -> None:
            nonlocal text
            if isinstance(delta, TextDelta):
                conversation.partial = text = text + delta.text
            streamed.append(delta.text)
            conversation.emit(delta)

        return await complete(provider, plan.request, hear)

    async def _keep_saving(self) -> None:
        saved = ""
        while True:
            await asyncio.sleep(_SAVE_EVERY)
            if self.conversation.partial != saved:
                saved = self.conversation.partial
                with suppress(SatchelError):  # storing the reply will meet the same fault, and report it
                    await self.conversation.journal.save_partial(saved)

    async def _log(
        self, plan: Plan, sent_at: float, billed: Usage | None, expected: Usage, *reply: Reply
    ) -> None:
        conversation, trace = self.conversation, plan.trace
        record = replace(trace.record, sent_at=sent_at, manifest=compress(trace.sent, conversation.last_sent))
        conversation.last_sent = trace.sent
        conversation.prompt_cache.remember(trace, sent_at)
        await conversation.record(priced(conversation, record, billed, expected), *reply)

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
