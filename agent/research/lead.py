"""The lead of a run: an ordinary turn with one more tool, a cap of its own, and a check on its report."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import replace

from agent.accounting.limits import WORKER_HISTORY
from agent.claims.checking import check_latest
from agent.claims.marking import marked
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Changed, Event
from agent.history.entries import Entry, Result, Setup
from agent.history.messages import ToolCall
from agent.history.runs import DELEGATE, Cap, Research
from agent.loop import resume_turn, send_back, take_turn
from agent.planning.planner import plan_request
from agent.research import briefs
from agent.research.crew import Crew, OpenWorker
from agent.research.notes import as_report
from agent.research.proposal import Review, as_proposed
from agent.research.rounds import Rounds
from agent.research.worker import worker_setup
from agent.sending.role import Role
from agent.spending.account import Account, spent_in_turn
from agent.spending.run_funds import REPORT, RunFunds, default_cap, pays_for_correction


class Lead(Role):
    answer_tokens = REPORT
    largest_history = WORKER_HISTORY
    answer_now = briefs.WRITE_REPORT

    def __init__(
        self,
        conversation: Conversation,
        open_worker: OpenWorker,
        review: Review = as_proposed,
        model: str = "",
    ) -> None:
        """`model` is the workers', where --worker-model names none."""
        super().__init__(conversation)
        model = conversation.settings.worker_model or model or conversation.choices.model
        self.crew = Crew(conversation, model, open_worker)
        self._rounds = Rounds(conversation, self.crew, review)

    async def research(
        self, text: str, *, replace_last: bool = False, attached: Sequence[Result] = ()
    ) -> None:
        conversation = self.conversation
        await conversation.close_turn()
        for model in (conversation.choices.model, self.crew.model):
            await conversation.models.provider(model)  # a missing key is met before anything is spent
        notices = await conversation.toolbox.prepare()  # the price includes the servers' tools
        cap = await asyncio.to_thread(self._cap_for, text, replace_last)
        then: list[Entry] = [Research(self.crew.model), cap, *notices]
        await self._leading(take_turn(self, text, replace_last=replace_last, then=then, attached=attached))

    async def resume(self) -> None:
        """Under the cap that it had, unless --max-cost now gives one."""
        conversation = self.conversation
        await conversation.close_turn()
        log, overall = conversation.log, Account.overall(conversation)
        if not log.turns or (cap := log.turns[-1].cap) is None or not log.turns[-1].research:
            raise SatchelError("The last turn is not a research run.", "Give a question to start one.")
        if overall and cap.unit == "dollars":
            cap = Cap(max(overall.left, 0) + spent_in_turn(log, log.turns[-1], cap.unit))
        await self._leading(resume_turn(self, cap))

    async def mend(self, objection: str) -> None:
        """Within what is left of the run's cap, and with no more workers."""
        self._rounds.are_over = True
        await self._leading(send_back(self, objection))

    def write_up(self) -> None:
        self.is_hurried = self._rounds.are_over = True
        self.crew.hurry()

    def setup(self) -> Setup:
        setup = self.conversation.fresh_setup
        tools = (*setup.tools, briefs.DELEGATE_SCHEMA)
        return replace(setup, instructions=f"{setup.instructions}\n{briefs.LEAD}", tools=tools)

    async def run(self, call: ToolCall, result_id: str) -> Result:
        return await (self._rounds.answer if call.name == DELEGATE else super().run)(call, result_id)

    def may_repeat(self, call: ToolCall) -> bool:
        return call.name == DELEGATE or super().may_repeat(call)

    def last_resort(self) -> str:
        """The report that was sent back for correction, or else the workers' findings."""
        turn = self.conversation.log.turns[-1]
        drafts = [step.reply.message for step in turn.steps if not step.reply.message.calls]
        return next((each.text for each in drafts if each.text.strip()), "") or as_report(
            self.conversation.log
        )

    async def objection(self) -> str:
        turn = self.conversation.log.turns[-1]
        has_objected = any(said.is_objection for _, said in turn.interjections)
        return "" if has_objected or self.is_hurried else await asyncio.to_thread(self._objection)

    def _objection(self) -> str:
        conversation, log = self.conversation, self.conversation.log
        wrong = [
            each for each in marked(check_latest(log, embedder=conversation.embedder)) if each.mark == "wrong"
        ]
        if (
            not wrong
            or not (last := log.last_answer_request)
            or (account := Account.of(conversation)) is None
        ):
            return ""
        report = log.turns[-1].steps[-1].reply.message.tokens
        if not pays_for_correction(account, last, report):
            return ""
        self._rounds.are_over = True
        return briefs.objection(wrong)

    def _cap_for(self, question: str, replace_last: bool) -> Cap:
        conversation = self.conversation
        cap, situation = default_cap(conversation, self.crew.model), conversation.situation
        first = replace(situation(question, replacing_last=replace_last), setup=self.setup())
        plan = plan_request(replace(first, history_cap=self.largest_history))
        workers = worker_setup(conversation.fresh_setup)
        RunFunds.of(Account.under(conversation, cap), plan, self.crew.model, workers).require_a_run()
        return cap

    async def _leading(self, turn: Awaitable[None]) -> None:
        """A switch of policy on the lead holds for its workers too."""
        followed = self.conversation.choices

        def follow(event: Event) -> None:
            nonlocal followed
            if isinstance(event, Changed) and self.conversation.choices != followed:
                followed = self.conversation.choices
                self.crew.follow(followed)

        unsubscribe = self.conversation.subscribe(follow)
        try:
            await turn
        finally:
            unsubscribe()
