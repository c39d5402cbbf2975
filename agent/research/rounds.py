"""Turns the lead's `delegate` calls into approved tasks, and those into the calls' results."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from agent.accounting.limits import WORKER_HISTORY
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.history.entries import Result
from agent.history.log import Log
from agent.history.messages import ToolCall
from agent.history.runs import DELEGATE, Cap, Task
from agent.loop import EmptyAnswer
from agent.planning.planner import plan_request
from agent.research.briefs import MOST_ROUNDS
from agent.research.crew import Crew
from agent.research.notes import notes, shortfall
from agent.research.proposal import Proposal, Review, proposed, task_of
from agent.research.status import left_open_notice, worker_status
from agent.research.worker import worker_setup
from agent.spending.account import Account, OutOfMoney, spent_in
from agent.spending.run_funds import RunFunds


class Rounds:
    def __init__(self, lead: Conversation, crew: Crew, review: Review) -> None:
        self.are_over = False
        self._lead, self._crew, self._review = lead, crew, review
        self._settling = asyncio.Lock()
        self._caps: dict[int, dict[str, Cap]] = {}  # by the step's position, and then by worker
        self._short: list[Task] = []  # workers that ran out of room before their notes
        self._second_caps: dict[str, Cap] = {}

    async def answer(self, call: ToolCall, result_id: str) -> Result:
        turn = self._lead.log.turns[-1]
        if not task_of(call):
            return Result(result_id, call, 'Give the task as text: {"task": "..."}.', is_error=True)
        rounds = sum(step.tasks is not None for step in turn.steps[:-1])
        if rounds >= MOST_ROUNDS or (self.are_over and turn.steps[-1].tasks is None):
            return Result(result_id, call, "No more tasks can be delegated. Write the report.", is_error=True)
        caps = await self._settle(rounds + 1)
        tasks = [task for task in self._lead.log.turns[-1].steps[-1].tasks or () if task.call_id == call.id]
        async with asyncio.TaskGroup() as group:
            jobs = [group.create_task(self._notes(task, caps.get(task.worker))) for task in tasks]
        removed = ["The user removed this task."] if all(task.origin == "added" for task in tasks) else []
        text = "\n\n".join([*removed, *(job.result() for job in jobs)])
        return await asyncio.to_thread(Result, result_id, call, text, is_wanted_whole=True, is_evidence=False)

    async def _settle(self, number: int) -> dict[str, Cap]:
        """The first call of a step has the round reviewed and funded, while the others wait."""
        lead = self._lead
        async with self._settling:
            step = lead.log.turns[-1].steps[-1]
            if step.position not in self._caps:
                funding = await asyncio.to_thread(self._funding)
                if step.tasks is None:
                    calls = [call for call in step.reply.message.calls if call.name == DELEGATE]
                    unit, tasks = (
                        funding.account.cap.unit,
                        await self._approve(number, proposed(calls), funding),
                    )
                    self._caps[step.position] = {
                        each.worker: Cap(each.share, unit) for each in tasks if each.share
                    }
                else:
                    self._caps[step.position] = self._caps_to_go_on(step.tasks, funding)
            return self._caps[step.position]

    def _funding(self) -> RunFunds:
        lead, account = self._lead, Account.of(self._lead)
        assert account, "a run always has a cap"
        plan = plan_request(replace(lead.situation(), may_fold=False, history_cap=WORKER_HISTORY))
        return RunFunds.of(account, plan, self._crew.model, worker_setup(lead.fresh_setup))

    async def _approve(self, number: int, tasks: Sequence[Task], funding: RunFunds) -> Sequence[Task]:
        overall, log = Account.overall(self._lead), self._lead.log
        highest = overall.left + funding.account.spent if overall else None
        approved = await self._review(Proposal(number, tuple(tasks), funding, tasks[-1].call_id, highest))
        new_cap = [approved.cap] if approved.cap != funding.account.cap else []
        await self._lead.record(*new_cap, delegation := approved.settled(log))
        return delegation.tasks

    def _caps_to_go_on(self, tasks: Sequence[Task], funding: RunFunds) -> dict[str, Cap]:
        logs, unit = self._lead.log.workers, funding.account.cap.unit
        due = [each for each in tasks if each.share and worker_status(logs.get(each.worker)) not in _WRITTEN]
        spent = {each.worker: spent_in(logs.get(each.worker, Log()).entries, unit) for each in due}
        return funding.shares_again(spent, max((each.share for each in due), default=0))

    async def _notes(self, task: Task, cap: Cap | None) -> str:
        error = await self._crew.work(task, cap) if cap and not self.are_over else None
        if isinstance(error, OutOfMoney | EmptyAnswer) and not self.are_over:
            error = await self._crew.work(task, await self._second_cap(task), notes_only=True)
        log = self._lead.log.workers.get(task.worker)
        cause = "" if error is None else str(error) if isinstance(error, SatchelError) else repr(error)
        if unfinished := shortfall(task, log, cause):
            await self._lead.record(left_open_notice(task, unfinished))
        return await asyncio.to_thread(notes, task, log, unfinished)

    async def _second_cap(self, task: Task) -> Cap:
        """One more try at its notes, from what the run has left once the other workers have ended."""
        self._short.append(task)
        await self._crew.rested()
        async with self._settling:
            if task.worker not in self._second_caps:
                await self._crew.rested()
                funding = await asyncio.to_thread(self._funding)
                short, self._short = self._short, []
                self._second_caps |= self._caps_to_go_on(short, funding)
            return self._second_caps[task.worker]


_WRITTEN = ("done", "cut short")
